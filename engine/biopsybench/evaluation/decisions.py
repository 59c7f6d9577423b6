"""Scores turned into decisions, counted by group and outcome, in the data and in every bootstrap draw."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from biopsybench.evaluation import kernels
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import bootstrap_p, envelope, paired_shares, percentile, ratio, share
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.scores import Scores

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
class Target:
    """How to choose each fold's threshold on the other folds."""

    folds: np.ndarray
    """`[repeat, lesion]`, from 0."""
    fold_count: int
    cancers: np.ndarray
    """The lesions to choose it on."""
    misses: float
    """The share of them that may be missed."""
    reader_missed: np.ndarray | None = None
    """Where that share is the reader's own: the lesions that she missed, so that each draw can measure it afresh."""


@dataclass(frozen=True, eq=False)
class Decisions:
    scores: Scores
    threshold: float | Target
    groups: np.ndarray
    """Each lesion's group, from 0."""
    group_count: int

    def grouped(self, groups: np.ndarray, count: int) -> "Decisions":
        return replace(self, groups=groups, group_count=count)

    @remembered()
    def thresholds(self) -> list[np.ndarray]:
        """Return each repeat's threshold for each fold."""
        ones = self.scores.draws.ones
        misses = np.array([self.threshold.misses if isinstance(self.threshold, Target) else 0.0])
        return [self._choose(ones, repeat, misses, 0.0)[0] for repeat in range(len(self.scores.values))]

    def thresholds_by_lesion(self) -> np.ndarray:
        return np.array([each[self._folds(repeat)] for repeat, each in enumerate(self.thresholds())])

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
        cleared, flagged = np.broadcast_to(cell, (self.group_count, 2, 2)).reshape(-1, 2).T[:, self._cells()]
        return cleared + (flagged - cleared) * self.flagged()

    def rate(self, name: str, cells: Cells, intervals: bool) -> Estimate:
        return self.fraction(name, *cells.fraction(name), intervals)

    def fraction(self, name: str, top: np.ndarray, bottom: np.ndarray, intervals: bool) -> Estimate:
        """Return a share with its exact interval, widened to hold the bootstrap's where that is needed.

        The exact interval speaks for new cases at the threshold that was chosen. The bootstrap speaks for the target,
        whatever threshold truly reaches it.
        """
        total = self.count(bottom)
        if not total:
            return Estimate.undefined(name, "There are no such cases.")
        value, limits = self.count(top) / total, (np.nan, np.nan)
        if intervals:
            _, *exact = share(self.by_lesion(top), self.by_lesion(bottom), self.scores.patients)
            limits = self._widened(exact, self._drawn_fraction(top, bottom))
        return Estimate(name, value, *limits, round(total))

    def difference(self, change: np.ndarray, among: np.ndarray, intervals: bool) -> tuple[Estimate, float]:
        """Return the mean of `change` (-1, 0 or 1) among some lesions, and the p-value for its being 0."""
        total = self.count(among)
        if not total or not intervals:
            return Estimate("difference", float(ratio(self.count(change), total)), n=round(total)), np.nan
        value, kept = self.count(change) / total, self.by_lesion(among) > 0
        *limits, p_value = paired_shares(self.by_lesion(change)[kept], self.scores.patients[kept])
        if change.min() >= 0 or change.max() <= 0:
            # It can change in one direction only, so it is a share.
            one_way = self.fraction("difference", np.abs(change), among, True).times(1 if change.min() >= 0 else -1)
            return one_way, p_value
        draws = self._drawn_fraction(change, among)
        estimate = Estimate("difference", value, *self._widened(limits, draws), round(total))
        return estimate, float(np.fmax(p_value, bootstrap_p(value, draws[:, 0])))

    def _widened(self, limits: list[float], draws: np.ndarray) -> tuple[float, float]:
        if isinstance(self.threshold, Target) and not len(draws):
            return np.nan, np.nan
        lower, upper = percentile(draws)
        lower, upper = envelope((limits[0], limits[1]), (np.fmin.reduce(lower), np.fmax.reduce(upper)))
        return float(lower), float(upper)

    def _drawn_fraction(self, top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        counts = self._drawn_counts()
        shape = (self.group_count, 2, 2)
        return ratio(*(np.tensordot(counts, np.broadcast_to(each, shape), 3) for each in (top, bottom)))

    @remembered()
    def _counts(self) -> np.ndarray:
        ones = self.scores.draws.ones
        return np.mean([self._tally(ones, repeat, each[None])[0] for repeat, each in enumerate(self.thresholds())], 0)

    @remembered()
    def _drawn_counts(self) -> np.ndarray:
        """Return `[draw, version, group, truth, flagged]`. The versions are those of `_versions`."""
        if not isinstance(self.threshold, Target) and not self.scores.clustered:
            return np.zeros((0, 1, self.group_count, 2, 2))
        repeats = range(len(self.scores.values))

        def in_draws(weights: np.ndarray) -> np.ndarray:
            counts = [
                np.mean([self._tally(weights, each, self._choose(weights, each, *version)) for each in repeats], 0)
                for version in self._versions(weights)
            ]
            return np.stack(counts, axis=1)

        return self.scores.draws.unstratified().map(in_draws)

    def _versions(self, weights: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """Return the share of misses allowed in each draw, with the cancers to imagine below every score.

        The first version is the plain bootstrap. Where few cancers are missed, one more allows for a cancer that
        scores lower than any seen, and another for a reader who misses one more than she did here.
        """
        target = self.threshold
        if not isinstance(target, Target):
            return [(np.zeros(len(weights)), 0.0)]
        unseen, misses, generous = self._unseen(), np.full(len(weights), target.misses), []
        if target.reader_missed is not None:
            missed, cancers = (weights.take(each, axis=1).sum(axis=1, dtype=float) for each in self._reader_patients())
            misses, generous = missed / cancers.clip(min=1), [((missed + unseen) / (cancers + unseen).clip(min=1), 0.0)]
        return [(misses, 0.0), (misses, unseen), *generous] if unseen else [(misses, 0.0)]

    @remembered()
    def _unseen(self) -> float:
        assert isinstance(self.threshold, Target)
        return float(self.scores.unseen(self.threshold.misses, self.threshold.cancers))

    @remembered()
    def _reader_patients(self) -> tuple[np.ndarray, np.ndarray]:
        assert isinstance(self.threshold, Target)
        return self.scores.patients[self.threshold.reader_missed], self.scores.patients[self.scores.truth]

    def _choose(self, weights: np.ndarray, repeat: int, misses: np.ndarray, unseen: float) -> np.ndarray:
        if not isinstance(self.threshold, Target):
            return np.full((len(weights), 1), float(self.threshold))
        thresholds = np.full((len(weights), self.threshold.fold_count), -np.inf)
        kernels.choose_thresholds(weights, *self._cancers(repeat), misses, unseen, thresholds)
        return thresholds

    @remembered(None)
    def _cancers(self, repeat: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        assert isinstance(self.threshold, Target)
        ranked, folds = self.scores.rankings[repeat].positives, self._folds(repeat)
        ranked = ranked[self.threshold.cancers[ranked]]
        return self.scores.patients[ranked], folds[ranked], self.scores.values[repeat][ranked]

    def _tally(self, weights: np.ndarray, repeat: int, thresholds: np.ndarray) -> np.ndarray:
        counts, scores = np.zeros((len(weights), 2 * self.group_count, 2), np.int64), self.scores
        folds, values = self._folds(repeat), scores.values[repeat]
        kernels.tally(weights, scores.patients, folds, values, thresholds, self._cells(), counts)
        return counts.reshape(len(weights), self.group_count, 2, 2)

    def _folds(self, repeat: int) -> np.ndarray:
        if isinstance(self.threshold, Target):
            return self.threshold.folds[repeat]
        return np.zeros(len(self.scores), np.uint32)

    @remembered()
    def _cells(self) -> np.ndarray:
        return (2 * self.groups + self.scores.truth).astype(np.uint32)
