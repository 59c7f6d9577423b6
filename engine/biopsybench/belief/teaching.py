"""Made-up cases to practise on, and where two readings of one case part."""

from functools import cache
from typing import NamedTuple

from biopsybench.belief.cases import Case
from biopsybench.belief.evidence import likeliest
from biopsybench.belief.files import read_json, shipped_network
from biopsybench.belief.reading import read
from biopsybench.belief.wording import answer_text
from biopsybench.paths import DATA


class Exercise(NamedTuple):
    reference: Case
    made_up: bool = False
    history: str = ""
    """What the trainee is told beforehand. The reference's notes are shown only after she commits."""


class Parting(NamedTuple):
    clue: str
    trainee: str
    reference: str
    shift: float
    """How far the trainee's belief in malignancy would move if she took the reference's answer to this clue."""


@cache
def bundled_exercises() -> tuple[Exercise, ...]:
    written = read_json((DATA / "belief" / "exercises.json").read_bytes(), "exercises.json")["exercises"]
    return tuple(Exercise(Case(network=shipped_network(), **each["case"]), True, each["history"]) for each in written)


def partings(trainee: Case, reference: Case) -> list[Parting]:
    """Return the clues whose likeliest outcomes differ, the one that matters most first."""
    network = reference.network
    belief = read(network, trainee.evidence).malignant
    found = []
    for clue in network.clues:
        answers = [case.evidence.get(clue.name) for case in (trainee, reference)]
        if len({answer and likeliest(clue, answer) for answer in answers}) > 1:
            own, theirs = ("skipped" if answer is None else answer_text(clue, answer) for answer in answers)
            corrected = read(network, {**trainee.evidence, clue.name: answers[1]})
            found.append(Parting(clue.title, own, theirs, corrected.malignant - belief))
    return sorted(found, key=lambda parting: -abs(parting.shift))
