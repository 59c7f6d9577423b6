"""The words for a reading, shared by the page, the printed case and the command line."""

from collections.abc import Collection

from biopsybench.belief.cases import CATEGORIES, Case
from biopsybench.belief.evidence import Answer, likeliest
from biopsybench.belief.network import Clue
from biopsybench.belief.reading import Reading
from biopsybench.prose import chance

TEACHING = "Teaching example: the probabilities are illustrative, and neither the paper's nor an expert's."
INADEQUATE = "An inadequate smear is C1 and gets no belief, since too few cells look bland whatever the lesion."


def headline(reading: Reading) -> str:
    side = "benign" if reading.benign > reading.malignant and reading.network.scale == "fnac" else "malignant"
    return f"{chance(getattr(reading, side))} {side}"


def verdict(case: Case, reading: Reading) -> str:
    return f"{reading.band.label}{', provisional' if case.open_clues else ''}: {headline(reading)}"


def standing(case: Case) -> str:
    """Say where the belief started, and whether its band is final."""
    prior = f"Prior {chance(case.network.prior.malignant)} malignant."
    total = len(case.network.clues)
    if case.open_clues:
        return f"{case.open_clues} of {total} clues to go. {prior}"
    return f"Final: {len(case.evidence)} of {total} clues answered. {prior}"


def answer_text(clue: Clue, answer: Answer) -> str:
    if isinstance(answer, str):
        return answer
    leaning = f"likeliest {outcome}" if (outcome := likeliest(clue, answer)) else "unsure"
    return f"{leaning} ({' : '.join(f'{value:g}' for value in answer)})"


def measures(reading: Reading) -> list[tuple[str, str, str]]:
    """Return each measure's label, value and meaning."""
    found = [
        ("Peaks (P)", reading.peaks, "Turns of the curve towards malignant"),
        ("Troughs (T)", reading.troughs, "Turns of the curve towards benign"),
        ("Crossings (C)", reading.crossings, "Times that the curve crosses 50%"),
        ("Hamming distance", reading.hamming, "Digits that differ from the benign code; needs every coded clue"),
        ("Clue distance", reading.clue_distance, "Steps away from the benign code; needs every coded clue"),
    ]
    return [(label, "–" if value is None else str(value), meaning) for label, value, meaning in found]


def advice(reading: Reading, skipped: Collection[str] = ()) -> list[tuple[str, str]]:
    """Return a heading and a sentence on the clues that dissent, and on the one to look at next."""
    lines = []
    if len(reading.evidence) > 1:
        against = [f"{c.title} ({likeliest(c, reading.evidence[c.name]) or 'unsure'})" for c in reading.dissenters()]
        lines.append(("Pulling against the rest", ", ".join(against) or "No clue"))
    if most_telling := next(iter(reading.information(skipped)), None):
        lines.append(("Would tell the most", reading.network.by_name[most_telling].title))
    return lines


def answer_given(case: Case, clue: Clue) -> str:
    if clue.name in case.evidence:
        return answer_text(clue, case.evidence[clue.name])
    return "skipped" if clue.name in case.skipped else "not answered"


def steps(case: Case, reading: Reading) -> list[tuple[str, str, str]]:
    """Return each clue, its answer, and the belief in benign after it."""
    after = {clue.name: chance(belief) for clue, belief in zip(reading.answered, reading.curve[1:], strict=True)}
    return [(clue.title, answer_given(case, clue), after.get(clue.name, "")) for clue in case.network.clues]


def details(case: Case) -> list[tuple[str, str]]:
    category = CATEGORIES[case.network.scale].get(case.category or "")
    found = [("Reader", case.reader), ("Reported category", category), ("Biopsy", case.biopsy)]
    return [(label, value or "not recorded") for label, value in found]


def changes(before: Case, after: Case) -> list[str]:
    """Say how a revision differs from the one before it."""

    def entries(case: Case) -> list[tuple[str, str]]:
        answers = [(clue.title, answer_given(case, clue)) for clue in case.network.clues]
        flags = [("Adequate", case.adequate), ("Reference reading", case.reference)]
        words = [("Label", case.label), ("Notes", case.notes or "none")]
        return [*answers, *details(case), *((label, "yes" if flag else "no") for label, flag in flags), *words]

    pairs = zip(entries(before), entries(after), strict=True)
    return [f"{label}: {old} → {new}" for (label, old), (_, new) in pairs if old != new]


def as_text(case: Case, reading: Reading) -> str:
    lines = [verdict(case, reading), standing(case), case.network.title]
    lines += [TEACHING, ""] if case.network.teaching else [""]
    lines += [f"{belief:>5} benign after {clue}: {answer}" for clue, answer, belief in steps(case, reading) if belief]
    lines += ["", *(f"{label}: {value}" for label, value, *_ in [*measures(reading), *advice(reading, case.skipped)])]
    return "\n".join(lines)
