"""Scores turned into decisions, counted by group and outcome, in the data and in every bootstrap draw."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from biopsybench.evaluation import kernels
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import (
    Limits,
    bootstrap_p,
    envelope,
    exact,
    paired_shares,
    percentile,
    ratio,
    ratio_limits,
    share,
)
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.scores import Scores
from biopsybench.evaluation.thresholds import Stated, Target

# Anything counted is an array over [group, truth, flagged], and these broadcast against it.
POSITIVE = np.array([[0, 0], [1, 1]])
FLAGGED = np.array([[0, 1], [0, 1]])


class Cells(NamedTuple):
    """Which lesions make each cell of a two-by-two table."""

    tp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray
    fp: np.ndarray

    @classmethod
    def of(cls, flagged: np.ndarray = FLAGGED, among: np.ndarray | int = 1) -> "Cells":
        ill, well = among * POSITIVE, among * (1 - POSITIVE)
        return cls(ill * flagged, ill * (1 - flagged), well * (1 - flagged), well * flagged)

    def fraction(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        hits, others = {
            "sensitivity": (self.tp, self.fn),
            "specificity": (self.tn, self.fp),
            "missed": (self.fn, self.tp),
            "ppv": (self.tp, self.fp),
            "npv": (self.tn, self.fn),
            "risk": (self.fn, self.tn),
        }[name]
        return hits, hits + others


def by_group(chosen: np.ndarray) -> np.ndarray:
    """Shape a boolean for each group so that it broadcasts against the counts."""
    return chosen.astype(int)[:, None, None]


@dataclass(frozen=True, eq=False)
class Decisions:
    """Every interval here is the exact one, widened to hold the bootstrap's where a threshold was chosen from the data.

    The exact interval speaks for new cases at the threshold that was chosen. The bootstrap chooses again in every draw,
    and speaks for the threshold that truly reaches the target. It is also drawn where a patient has several lesions.
    """

    threshold: Stated | Target
    groups: np.ndarray
    """Each lesion's group, from 0."""
    group_count: int

    @property
    def scores(self) -> Scores:
        return self.threshold.scores

    def thresholds_by_lesion(self) -> np.ndarray:
        return np.take_along_axis(self.threshold.by_fold(), self.threshold.folds, axis=1)

    @remembered()
    def flagged(self) -> np.ndarray:
        """Return the share of repeats in which each lesion is flagged."""
        return (self.scores.values >= self.thresholds_by_lesion()).mean(axis=0)

    def count(self, cell: np.ndarray) -> float:
        return float((self._counts() * cell).sum())

    def counts(self, cells: Cells) -> dict[str, float]:
        counts = {name: self.count(cell) for name, cell in cells._asdict().items()}
        return {"n": round(sum(counts.values())), **counts}

    def by_lesion(self, cell: np.ndarray) -> np.ndarray:
        """Return the share of repeats in which each lesion is in the cell."""
        cleared, flagged = self._spread(cell).reshape(-1, 2).T.astype(float).take(self._cells(), axis=1)
        return cleared + (flagged - cleared) * self.flagged()

    def rate(self, name: str, cells: Cells, intervals: bool) -> Estimate:
        return self._fraction(name, *cells.fraction(name), intervals)

    def difference(self, change: np.ndarray, among: np.ndarray, intervals: bool) -> tuple[Estimate, float]:
        """Return the mean of `change` (-1, 0 or 1) among some lesions, and the p-value for its being 0."""
        found = self._exact("difference", change, among, False)
        if not found.defined or not intervals:
            return found, np.nan
        kept = self.by_lesion(among) > 0
        lower, upper, p_value = paired_shares(self.by_lesion(change)[kept], self.scores.patients[kept])
        if change.min() >= 0 or change.max() <= 0:
            # It can change in one direction only, so it is a share.
            found = self._fraction("difference", np.abs(change), among, True).times(1 if change.min() >= 0 else -1)
        else:
            found = self._widened(found, (lower, upper), self._drawn(change, among))
        tests = [p_value, *(bootstrap_p(found.value, each) for each in self._drawn(change, among).T)]
        return found, float(np.fmax.reduce(tests))

    def change(self, before: Cells, after: Cells, intervals: bool) -> tuple[Estimate, Estimate]:
        """Return how many more negatives are cleared, and how many more positives are missed."""
        cleared, _ = self.difference(after.tn - before.tn, after.tn + after.fp, intervals)
        missed, _ = self.difference(after.fn - before.fn, after.tp + after.fn, intervals)
        return cleared.times(cleared.n, "spared"), missed.times(missed.n, "missed")

    def chance(self, name: str, result: np.ndarray, prevalence: float, intervals: bool) -> Estimate:
        """Return the chance of being positive given a result, such as `FLAGGED`, at another prevalence."""

        def posterior(if_positive: np.ndarray | float, if_negative: np.ndarray | float) -> np.ndarray:
            return ratio(prevalence * if_positive, prevalence * if_positive + (1 - prevalence) * if_negative)

        outcomes = [(result * among, among) for among in (POSITIVE, 1 - POSITIVE)]
        if_positive, if_negative = (self._exact(name, *each, intervals) for each in outcomes)
        found = Estimate(name, float(posterior(if_positive.value, if_negative.value)))
        if not found.defined or not intervals:
            return found
        lower, upper = 1 - 1 / (1 + np.array(ratio_limits(if_positive, if_negative)) * prevalence / (1 - prevalence))
        return self._widened(found, (lower, upper), posterior(*(self._drawn(*each) for each in outcomes)))

    def _fraction(self, name: str, top: np.ndarray, bottom: np.ndarray, intervals: bool) -> Estimate:
        found = self._exact(name, top, bottom, intervals)
        if not found.defined or not intervals:
            return found
        return self._widened(found, (found.lower, found.upper), self._drawn(top, bottom))

    def _exact(self, name: str, top: np.ndarray, bottom: np.ndarray, intervals: bool) -> Estimate:
        hits, total = self.count(top), self.count(bottom)
        if not total:
            return Estimate.undefined(name, "There are no such cases.")
        lower, upper = exact(hits, total) if intervals else (np.nan, np.nan)
        if intervals and self.scores.clustered:
            _, lower, upper = share(self.by_lesion(top), self.by_lesion(bottom), self.scores.patients)
        return Estimate(name, hits / total, float(lower), float(upper), round(total))

    def _widened(self, found: Estimate, limits: Limits, draws: np.ndarray) -> Estimate:
        if isinstance(self.threshold, Target) and not len(draws):
            return replace(found, lower=np.nan, upper=np.nan)
        lower, upper = percentile(draws)
        lower, upper = envelope(limits, (np.fmin.reduce(lower), np.fmax.reduce(upper)))
        return replace(found, lower=float(lower), upper=float(upper))

    def _drawn(self, top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        """Return a fraction as `[draw, version]`, with the versions of `Target.in_draws`."""
        return ratio(*(np.tensordot(self._drawn_counts(), self._spread(each), 3) for each in (top, bottom)))

    @remembered()
    def _counts(self) -> np.ndarray:
        return self._tally(self.scores.draws.ones, self.threshold.by_fold()[:, None].copy())[0]

    @remembered()
    def _drawn_counts(self) -> np.ndarray:
        if isinstance(self.threshold, Stated) and not self.scores.clustered:
            return np.zeros((0, 1, self.group_count, 2, 2))
        return self.scores.draws.unstratified().map(
            lambda weights: np.stack([self._tally(weights, each) for each in self.threshold.in_draws(weights)], axis=1)
        )

    def _tally(self, weights: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Return `[draw, group, truth, flagged]`, as means over the repeats."""
        counts, scores = np.zeros((len(weights), 2 * self.group_count, 2), np.int64), self.scores
        for repeat in zip(self.threshold.folds, scores.values, thresholds, strict=True):
            kernels.tally(weights, scores.patients, *repeat, self._cells(), counts)
        return counts.reshape(len(weights), self.group_count, 2, 2) / len(thresholds)

    def _spread(self, cell: np.ndarray) -> np.ndarray:
        return np.broadcast_to(cell, (self.group_count, 2, 2))

    @remembered()
    def _cells(self) -> np.ndarray:
        return (2 * self.groups + self.scores.truth).astype(np.uint32)
