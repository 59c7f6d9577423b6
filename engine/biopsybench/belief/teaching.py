"""Made-up cases to practise on, and where two readings of one case part."""

from functools import cache
from typing import NamedTuple

import numpy as np

from biopsybench.belief.cases import CATEGORIES, Case
from biopsybench.belief.evidence import likeliest, likelihoods
from biopsybench.belief.files import read_json, shipped_network
from biopsybench.belief.inference import log_odds
from biopsybench.belief.wording import answer_given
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
    """How her log odds of malignancy would move if she took the reference's answer to this clue."""

    @property
    def effect(self) -> str:
        factor = np.exp(min(abs(self.shift), 7))
        side = "malignant" if self.shift < 0 else "benign"
        times = "over 1,000" if factor > 1000 else f"{factor:.1f}"
        return "none" if times == "1.0" else f"{times} times the odds of {side}"


@cache
def bundled_exercises() -> tuple[Exercise, ...]:
    written = read_json((DATA / "belief" / "exercises.json").read_bytes(), "exercises.json")["exercises"]
    return tuple(Exercise(Case(network=shipped_network(), **each["case"]), True, each["history"]) for each in written)


def outcome_text(reference: Case, diagnosis: str) -> str:
    """Set a trainee's diagnosis beside the biopsy and the reported category."""
    category = CATEGORIES[reference.network.scale].get(reference.category or "")
    reported = f" It was reported as {category}." if category else ""
    if reference.biopsy is None:
        return f"You said {diagnosis}. This case has no biopsy result.{reported}"
    link = "and" if reference.biopsy == diagnosis else "but"
    return f"You said {diagnosis}, {link} the biopsy was {reference.biopsy}.{reported}"


def partings(trainee: Case, reference: Case) -> list[Parting]:
    """Return the clues whose likeliest outcomes differ, the one that matters most first."""
    network = reference.network
    found = []
    for clue in network.clues:
        answers = [case.evidence.get(clue.name) for case in (trainee, reference)]
        if len({likeliest(clue, answer) for answer in answers}) > 1:
            corrected = trainee.with_answer(clue.name, answers[1])
            own, theirs = log_odds(network, likelihoods(network, [trainee.evidence, corrected.evidence]))
            said = answer_given(trainee, clue), answer_given(reference, clue)
            found.append(Parting(clue.title, *said, float(theirs - own)))
    return sorted(found, key=lambda parting: -abs(parting.shift))
