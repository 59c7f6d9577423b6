"""What a reader says of a clue: one outcome, or a relative likelihood for each."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from biopsybench.belief.network import Clue, Network, spelling
from biopsybench.errors import InputError

Answer = str | tuple[float, ...]
Evidence = Mapping[str, Answer]
# For each clue's name, a row of likelihoods per case, scaled so that the largest is 1. NaN is no answer.
Likelihoods = Mapping[str, np.ndarray]


def clue_spellings(network: Network) -> dict[str, Clue]:
    return {spelling(clue.title): clue for clue in network.clues} | {spelling(c.name): c for c in network.clues}


def check_evidence(network: Network, given: Mapping[str, Any]) -> dict[str, Answer]:
    """Return the answers under the network's own names, leaving out those that are None."""
    clues = clue_spellings(network)
    evidence: dict[str, Answer] = {}
    for name, answer in given.items():
        if (clue := clues.get(spelling(name))) is None:
            raise InputError(f"The network has no clue '{name}'. Its clues are: {', '.join(network.by_name)}.")
        if clue.name in evidence:
            raise InputError(f"{clue.title} is answered twice. Keep one answer.")
        if answer is not None:
            evidence[clue.name] = check_answer(clue, answer)
    return evidence


def check_answer(clue: Clue, given: Any) -> Answer:
    if not isinstance(given, list | tuple):
        return _outcome(clue, str(given))
    where = f"The likelihoods for {clue.name}"
    if len(given) != len(clue.outcomes):
        raise InputError(f"{where} must be {len(clue.outcomes)} numbers, one for each of: {', '.join(clue.outcomes)}.")
    for outcome, value in zip(clue.outcomes, given, strict=True):
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e308:
            raise InputError(f"{where} give '{value}' for {outcome}. Enter a finite number.")
        if value < 0:
            raise InputError(f"{where} give a negative number, {value:g}, for {outcome}. Enter 0 or more.")
    if not any(given):
        raise InputError(f"{where} are all zero. Raise at least one, or skip the clue.")
    return tuple(map(float, given))


def _outcome(clue: Clue, text: str) -> str:
    if text in clue.outcomes:
        return text
    for outcome in clue.outcomes:
        if spelling(outcome) == spelling(text):
            return outcome
    try:
        measured = float(text)
    except ValueError:
        measured = math.nan
    low, high = clue.limits or (-math.inf, math.inf)
    if clue.edges and math.isfinite(measured) and low <= measured <= high:
        return clue.outcomes[bisect_left(clue.edges, measured)]
    raise InputError(f"{clue.name} has no outcome '{text}'. Choose from: {', '.join(clue.outcomes)}.")


def likelihood_row(clue: Clue, answer: Answer | None) -> np.ndarray:
    if answer is None:
        return np.full(len(clue.outcomes), np.nan)
    if isinstance(answer, str):
        return np.array([float(outcome == answer) for outcome in clue.outcomes])
    return np.divide(answer, max(answer))


def likelihoods(network: Network, cases: Sequence[Mapping[str, Any]]) -> dict[str, np.ndarray]:
    """Lay out evidence for inference, checking and converting each distinct answer once."""
    if not set().union(*cases) <= network.by_name.keys():
        cases = [check_evidence(network, evidence) for evidence in cases]
    columns = {}
    for clue in network.clues:
        name = clue.name
        answers = [evidence.get(name) for evidence in cases]
        if list in set(map(type, answers)):
            answers = [tuple(answer) if isinstance(answer, list) else answer for answer in answers]
        places = {answer: place for place, answer in enumerate(dict.fromkeys([None, *answers]))}
        rows = [likelihood_row(clue, None if answer is None else check_answer(clue, answer)) for answer in places]
        columns[name] = np.array(rows)[np.fromiter(map(places.__getitem__, answers), int, len(answers))]
    return columns


def likeliest(clue: Clue, answer: Answer | None) -> str | None:
    """Return None where there is no answer, or its highest likelihoods are level."""
    highest = np.flatnonzero(likelihood_row(clue, answer) == 1)
    return clue.outcomes[highest[0]] if len(highest) == 1 else None
