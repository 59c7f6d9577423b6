"""The metrics of a censored outcome. Each comes with every case's influence on it, from which its interval follows.

The influence is the infinitesimal jackknife's: the metric's derivative by the case's weight. It gives what
resampling would, in one pass, and it adds up over a patient's rows, over repeats and between paired models.
"""

from typing import NamedTuple

import numpy as np

from biopsybench.prognosis.pairs import ordered_pairs
from biopsybench.prognosis.survival import FollowUp


class Measured(NamedTuple):
    value: float
    influence: np.ndarray


class Horizon:
    """Who is known to have had the event by a time, or to be free of it, and the weights that stand in for the rest.

    A weight is one over the chance of still being followed just before that was known. It assumes that the end of
    follow-up says nothing about the outcome.
    """

    def __init__(self, follow_up: FollowUp, years: float) -> None:
        self.follow_up = follow_up
        self.had = follow_up.event & (follow_up.time <= years)
        self.free = (follow_up.time >= years) & ~self.had
        self._known_at = np.minimum(follow_up.place, np.searchsorted(follow_up.times, years))
        self._staying = np.append(follow_up.at_risk[1:], 0)
        self._leaving = 1 - self._staying / np.maximum(follow_up.at_risk - follow_up.events, 1)
        followed = np.append(1, np.cumprod(1 - self._leaving))
        self.weights = (self.had | self.free) / followed[self._known_at]

    def through_weights(self, parts: np.ndarray) -> np.ndarray:
        """Return each case's influence on a sum of weighted parts by way of the weights, which it helped estimate."""
        place, censored = self.follow_up.place, ~self.follow_up.event
        known_later = parts.sum() - np.bincount(self._known_at, parts, len(self._staying)).cumsum()
        pull = known_later / np.maximum(self._staying, 1)
        passed = np.append(0, np.cumsum(pull * self._leaving))
        return censored * (pull * (1 - self._leaving))[place] - passed[place]


def concordance(follow_up: FollowUp, scores: np.ndarray) -> Measured:
    """Harrell's (1982) C: of the pairs whose order is known, the share in which the earlier event scores higher."""
    value, first, second = ordered_pairs(_stages(follow_up), scores, follow_up.event * 1.0, np.ones(len(scores)))
    return Measured(value, first + second)


def uno_concordance(horizon: Horizon, scores: np.ndarray) -> Measured:
    """Uno's (2011) C for events up to the horizon, which does not depend on how long the follow-up was."""
    as_first = horizon.had * horizon.weights**2
    value, first, second = ordered_pairs(_stages(horizon.follow_up), scores, as_first, np.ones(len(scores)))
    return Measured(value, first + second + 2 * horizon.through_weights(first))


def auc(horizon: Horizon, scores: np.ndarray) -> Measured:
    """The AUC of those who had the event by the horizon against those still free of it (Uno 2007)."""
    stages = horizon.free.astype(np.int64)
    value, first, second = ordered_pairs(stages, scores, horizon.had * horizon.weights, horizon.free * 1.0)
    return Measured(value, first + second + horizon.through_weights(first))


def brier(horizon: Horizon, free: np.ndarray) -> Measured:
    """Graf's (1999) Brier score of each case's predicted chance of being free of the event at the horizon."""
    parts = horizon.weights * (horizon.free - free) ** 2 / len(free)
    return Measured(parts.sum(), parts - parts.mean() + horizon.through_weights(parts))


def standard_error(influence: np.ndarray, patients: np.ndarray) -> float:
    """`patients` numbers each case's patient from 0."""
    totals = np.bincount(patients, influence)
    return float(np.sqrt(totals @ totals * len(totals) / (len(totals) - 1))) if len(totals) > 1 else np.nan


def _stages(follow_up: FollowUp) -> np.ndarray:
    # Two events at one time have no order. A check-up at that time outlasts them.
    return 2 * follow_up.place + ~follow_up.event
