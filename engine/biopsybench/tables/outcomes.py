"""Which column is the outcome, and which of its values mean malignant."""

import shlex
from dataclasses import dataclass

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import counted, listing, quoted
from biopsybench.tables.choices import Choices, Meaning, OpenQuestion, Question
from biopsybench.tables.findings import FEWEST_NAMED, left_out, rows_text
from biopsybench.tables.legends import legend, outcome_words
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Column, Finding, Words
from biopsybench.tables.vocabulary import VALUES, Subject, value_key

_MOST_VALUES = 60
_UNCENSORED = ("diagnosis", "nodes")
_NAMED, _WORDED, _NAMED_AND_WORDED = 4, 5, 6


@dataclass(frozen=True)
class Outcome:
    column: Column
    subject: Subject
    words: Words
    truth: np.ndarray
    """For each row: 1, 0, or -1 where it is left out."""
    findings: list[Finding]


def find_outcome(scans: dict[str, Scan], censored: bool) -> str:
    """Return the likeliest column. Where none stands out, or two do, ask."""
    ranks = {name: _rank(scan, censored) for name, scan in scans.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values()) and rank > 0]
    # Benign and malignant under some other name may be a prediction, beside a truth of 0 and 1.
    if best and ranks[best[0]] == _WORDED:
        best += [name for name, rank in ranks.items() if rank == _NAMED]
    if len(best) == 1 or (best and all(_agree(scans[best[0]], scans[other]) for other in best[1:])):
        return best[0]
    field = "event" if censored else "outcome"
    likely = best or [name for name, scan in scans.items() if scan.variety == 2]
    if best:
        text = f"More than one column could be the {field}: {quoted(best)}. Which is it?"
    else:
        hint = f" It could be {quoted(likely)}." if likely else f" The columns are {quoted(scans, 12)}."
        holds = "whether the event happened" if censored else "the diagnosis, such as benign or malignant"
        text = f"No {field} column was recognised.{hint} Which one holds {holds}?"
    options = {name: name for name in [*likely, *scans]}
    raise OpenQuestion(Question(text, field, options), f"Name it with --{field} COLUMN, or add it to the file.")


def is_about_prognosis(scans: dict[str, Scan]) -> bool:
    """A table with diagnoses is about diagnosis, even if it also records follow-up.

    So is one with imaging descriptors, unless its only outcome is a named endpoint such as recurrence.
    """
    if any(map(holds_diagnoses, scans.values())):
        return False
    events = [scan for scan in scans.values() if _rank(scan, censored=True)]
    if any(scan.term.imaging for scan in scans.values()):
        diagnosed = any(scan.term.means == "outcome" for scan in scans.values())
        return not diagnosed and any(scan.term.endpoint for scan in events)
    return bool(events)


def holds_diagnoses(scan: Scan) -> bool:
    return _holds_words(scan, "diagnosis")


def _holds_words(scan: Scan, topic: str) -> bool:
    if not scan.is_word.any() or scan.variety > _MOST_VALUES or _share_of_words(scan, topic) < 0.5:
        return False
    # A lone letter says little: M is also male, and R is right.
    return scan.term.means in ("outcome", "event") or set(scan.tally) == {"b", "m"} or len(next(iter(scan.tally))) > 2


def _rank(scan: Scan, censored: bool) -> int:
    """The words in a column count for more than its name."""
    means = scan.term.means
    if means == "opinion" or not 0 < scan.variety <= _MOST_VALUES:
        return 0
    if censored:
        worded = any(_holds_words(scan, topic) for topic in VALUES.outcomes if topic not in _UNCENSORED)
        return 2 if means == "event" or worded else int(means == "outcome" and scan.term.subject == "diagnosis")
    if holds_diagnoses(scan):
        return _NAMED_AND_WORDED if means == "outcome" else _WORDED
    if means == "outcome" and scan.term.subject == "diagnosis":
        return _NAMED if scan.variety <= 3 else 1
    return {"event": 3, "outcome": 2}.get(means, 0)


def _share_of_words(scan: Scan, topic: str) -> float:
    known = VALUES.outcomes[topic]
    return scan.share(outcome_words(scan).isin(known.positive | known.negative))


def _agree(one: Scan, other: Scan) -> bool:
    """Tell whether two columns split the rows in the same way."""
    pairs = pd.DataFrame({"one": one.spread(one.keys), "other": other.spread(other.keys)}).drop_duplicates()
    return pairs["one"].is_unique and pairs["other"].is_unique


def _topic(scan: Scan, censored: bool) -> str:
    topics = [topic for topic in VALUES.outcomes if not (censored and topic in _UNCENSORED)]
    worded = max(topics, key=lambda topic: _share_of_words(scan, topic))
    if outcome_words(scan).isin(VALUES.outcomes[worded].positive).any() or _share_of_words(scan, worded) == 1:
        return worded
    return scan.term.endpoint or ("event" if censored else scan.term.subject)


def read_outcome(scan: Scan, choices: Choices, censored: bool, radius: Scan | None) -> Outcome:
    """`radius` is the mean nuclear radius, if there is one, which shows what 0 and 1 mean."""
    if not scan.filled:
        raise InputError(f"The outcome '{scan.name}' is empty. Fill it in, or choose another column.")
    if scan.variety > _MOST_VALUES:
        raise InputError(f"'{scan.name}' has too many different values to be the outcome. Choose another column.")
    scan = scan.with_blanks() if scan.is_ticked else scan
    topic = _topic(scan, censored)
    words = VALUES.outcomes[topic].words
    known = known_meanings(scan, topic, radius)
    meanings = _with_choices(scan, known, choices)
    if open_keys := [key for key in scan.tally if key not in meanings]:
        raise _question(scan, meanings, open_keys, words, censored)

    keys = {meaning: [key for key in scan.tally if meanings[key] == meaning] for meaning in set(meanings.values())}
    shown = {meaning: quoted(scan.spellings[key] for key in each) for meaning, each in keys.items()}
    if not keys.get("positive") or not (keys.get("negative") or censored):
        raise _one_class(scan, words, censored, lacks_positive=not keys.get("positive"))
    truth = scan.keys.map({key: {"positive": 1, "negative": 0}.get(each, -1) for key, each in meanings.items()})
    negative = f" and {shown['negative']} as {words.negative}" if keys.get("negative") else ""
    message = f"The outcome is '{scan.name}': {shown['positive']} counts as {words.positive}{negative}."
    findings = [Finding(message=message, column=scan.name)]
    findings += left_out("no outcome", scan.rows(~scan.is_filled), scan.name)
    # A value that few rows hold may be a remark about one woman.
    rare = any(scan.tally[key] < FEWEST_NAMED for key in keys.get("leave out", ()))
    reason = f"the outcome {shown.get('leave out')}"
    findings += left_out(reason, scan.rows(truth == -1), scan.name, "another outcome" if rare else reason)
    labels = {"positive": words.positive, "negative": words.negative, "leave out": ""}
    codes = {scan.spellings[key]: labels[meanings[key]] for key in scan.tally}
    column = Column(name=scan.name, role="outcome", levels=(words.negative, words.positive), codes=codes)
    subject: Subject = "diagnosis" if topic == "diagnosis" else "nodes" if topic == "nodes" else "prognosis"
    return Outcome(column, subject, words, truth.fillna(-1).to_numpy(np.int8)[scan.places], findings)


def known_meanings(scan: Scan, topic: str, radius: Scan | None) -> dict[str, Meaning]:
    known = VALUES.outcomes[topic]
    words = dict(zip(scan.keys[scan.is_filled], outcome_words(scan)[scan.is_filled], strict=True))
    present = set(words.values())
    if known.codes and present == set(known.codes.values()):
        return {known.codes["positive"]: "positive", known.codes["negative"]: "negative"}
    yes, no = VALUES.yes, VALUES.no
    # Beside B and M, an N is a normal breast, not a "no".
    if topic == "diagnosis" and present & known.positive:
        yes = no = frozenset()
    # Beside a 2, a 1 may as well be the benign class.
    if any(key not in ("0", "1") and not np.isnan(number) for key, number in zip(scan.keys, scan.numbers, strict=True)):
        yes, no = yes - {"1"}, no - {"0"}
    if scan.term.yes == "either":
        yes = no = frozenset()
    if scan.term.yes == "negative" or (
        topic == "diagnosis" and present == {"0", "1"} and _zero_is_larger(scan, radius)
    ):
        yes, no = no, yes
    sides: dict[Meaning, frozenset[str]] = {"positive": known.positive | yes, "negative": known.negative | no}
    meanings = {key: side for side in sides for key, word in words.items() if word in sides[side]}
    # A legend may explain only one of two codes.
    explained = [key for key in legend(scan.name) if key in words]
    if len(words) == 2 and len(explained) == 1 and (side := meanings.get(explained[0])):
        return {key: side if key in explained else next(each for each in sides if each != side) for key in words}
    return meanings


def _zero_is_larger(scan: Scan, radius: Scan | None) -> bool:
    """scikit-learn's copy of the Wisconsin data codes malignant as 0. Malignant nuclei are the larger."""
    if radius is None:
        return False
    sizes = pd.Series(radius.numbers[radius.places]).groupby(scan.numbers[scan.places]).mean()
    return bool(sizes.get(0, 0) > 1.15 * sizes.get(1, np.inf))


def _with_choices(scan: Scan, known: dict[str, Meaning], choices: Choices) -> dict[str, Meaning]:
    given: dict[str, Meaning] = {value_key(value): meaning for value, meaning in choices.meanings.items()}
    sides: dict[Meaning, tuple[str, ...]] = {"positive": choices.positive, "negative": choices.negative}
    if both := set(map(value_key, choices.positive)) & set(map(value_key, choices.negative)):
        raise InputError(f"{quoted(both)} is given as both positive and negative. Choose one.")
    for meaning, values in sides.items():
        if absent := [value for value in values if value_key(value) not in scan.tally]:
            raise InputError(f"'{scan.name}' never holds {quoted(absent)}. Choose among {_counts_text(scan)}.")
        given |= dict.fromkeys(map(value_key, values), meaning)
    rest = [key for key in scan.tally if key not in given]
    if choices.positive and choices.negative:
        return dict.fromkeys(rest, "leave out") | given  # type: ignore[return-value]
    if choices.positive or choices.negative:
        other: Meaning = "negative" if choices.positive else "positive"
        return {key: other for key in rest if len(rest) == 1 or known.get(key) == other} | given
    return known | given


def _counts_text(scan: Scan, keys: list[str] | None = None) -> str:
    return listing(
        (f"{quoted([scan.spellings[key]])} ({counted(scan.tally[key], 'row')})" for key in keys or scan.tally), 12
    )


def _question(scan: Scan, meanings: dict[str, Meaning], keys: list[str], words: Words, censored: bool) -> OpenQuestion:
    options = {"positive": words.positive, "negative": words.negative, "leave out": "leave out"}
    sides = {side: [scan.spellings[key] for key in scan.tally if meanings.get(key) == side] for side in options}
    values = [scan.spellings[key] for key in keys]
    if sides["positive"] and sides["negative"]:
        positive, negative = (shlex.quote(",".join(sides[side])) for side in ("positive", "negative"))
        text = (
            f"The outcome '{scan.name}' also holds {_counts_text(scan, keys)}: see "
            f"{rows_text(scan.rows(scan.keys.isin(keys)))}. "
            f"Is that {words.positive}, {words.negative} or to be left out?"
        )
        remedy = (
            f"To leave it out, add --positive {positive} --negative {negative}. To count it, add it to either, "
            f"as in --negative {shlex.quote(','.join(sides['negative'] + values[:1]))}."
        )
    else:
        sought = "that the event happened" if censored else words.positive
        text = (
            f"The {'event' if censored else 'outcome'} '{scan.name}' holds {_counts_text(scan)}. The coding is not "
            f"known in {rows_text(scan.rows(scan.keys.isin(keys)))}. Which means {sought}?"
        )
        remedy = "Answer with --positive VALUES and --negative VALUES; rows with any other value are left out."
    counts = {scan.spellings[key]: scan.tally[key] for key in keys}
    return OpenQuestion(Question(text, "meanings", options, counts), remedy)


def _one_class(scan: Scan, words: Words, censored: bool, lacks_positive: bool) -> InputError:
    if censored:
        return InputError(
            f"There are no events: '{scan.name}' holds {_counts_text(scan)}. "
            f"See {rows_text(scan.rows(scan.is_filled))}. "
            "Add patients who had the event, or say which value means that it happened."
        )
    lacking = words.positive if lacks_positive else words.negative
    return InputError(
        f"The outcome has only one class: '{scan.name}' holds {_counts_text(scan)}, and no case counts as {lacking}. "
        f"A model needs both {words.negative} and {words.positive} cases, so add some or choose another column."
    )
