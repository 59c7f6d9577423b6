"""Hamilton's measures of each case: the belief, the shape of its curve and its distance from the benign code."""

from typing import NamedTuple

import numpy as np

from biopsybench.belief.evidence import Likelihoods
from biopsybench.belief.inference import paths
from biopsybench.belief.network import Network


class Scores(NamedTuple):
    """One entry per case. Beliefs are NaN where the evidence is impossible, distances where a clue is unanswered."""

    curve: np.ndarray
    """P(benign) at the prior and after every clue; an unanswered clue is a flat step."""
    malignant: np.ndarray
    band: np.ndarray
    peaks: np.ndarray
    troughs: np.ndarray
    crossings: np.ndarray
    hamming: np.ndarray
    clue_distance: np.ndarray


def score_cases(network: Network, given: Likelihoods) -> Scores:
    curve, rising = paths(network, given)
    malignant = rising[:, -1]
    # The first rounding removes float error, so that an exact 12.5 always goes the same way.
    percent = np.round(np.round(100 * curve, 10))
    peaks, troughs = _sign_changes(np.diff(percent, axis=1))
    crossings = np.add(*_sign_changes(percent - 50))
    hamming, clue_distance = _distances(network, given, len(curve))
    return Scores(curve, malignant, network.band_places(malignant), peaks, troughs, crossings, hamming, clue_distance)


def _sign_changes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count each row's changes from positive to negative, and the reverse, passing over zeros."""
    signs = np.sign(values)
    last_signed = np.maximum.accumulate(np.where(signs != 0, np.arange(signs.shape[1]), 0), axis=1)
    changes = np.diff(np.take_along_axis(signs, last_signed, axis=1), axis=1)
    return (changes == -2).sum(axis=1), (changes == 2).sum(axis=1)


def _distances(network: Network, given: Likelihoods, cases: int) -> tuple[np.ndarray, np.ndarray]:
    jumps = []
    for clue in network.clues:
        if clue.benign_code is not None:
            rows = given[clue.name]
            jump = abs(rows.argmax(axis=1) - clue.outcomes.index(clue.benign_code))
            jumps.append(np.where(np.isnan(rows[:, 0]), np.nan, jump))
    if not jumps:
        return np.full(cases, np.nan), np.full(cases, np.nan)
    # A changed outcome flips two digits of the binary code.
    return 2 * np.sign(jumps).sum(axis=0), np.sum(jumps, axis=0)
