"""Where a threshold comes from: stated beforehand, or chosen for each fold on the other folds."""

from dataclasses import dataclass

import numpy as np

from biopsybench.evaluation import kernels
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.scores import Scores


@dataclass(frozen=True, eq=False)
class Stated:
    scores: Scores
    value: float

    @property
    def folds(self) -> np.ndarray:
        return np.zeros(self.scores.values.shape, np.uint32)

    def by_fold(self) -> np.ndarray:
        return np.full((len(self.scores.values), 1), float(self.value))

    def in_draws(self, weights: np.ndarray) -> list[np.ndarray]:
        return [np.full((len(self.scores.values), len(weights), 1), float(self.value))]


@dataclass(frozen=True, eq=False)
class Target:
    scores: Scores
    folds: np.ndarray
    """`[repeat, lesion]`, from 0."""
    fold_count: int
    cancers: np.ndarray
    """The lesions to choose it on."""
    misses: float
    """The share of them that may be missed."""
    reader_missed: np.ndarray | None = None
    """Where that share is the reader's own: the lesions that she missed, so that each draw can measure it afresh."""

    @remembered()
    def by_fold(self) -> np.ndarray:
        """Return `[repeat, fold]`. Where the other folds hold no cancer, everything is flagged."""
        return self._choose(self.scores.draws.ones, np.array([self.misses]), 0.0)[:, 0]

    def in_draws(self, weights: np.ndarray) -> list[np.ndarray]:
        """Choose again in each draw, and return one or more versions of `[repeat, draw, fold]`.

        The first is the plain bootstrap. Where few cancers are missed, a second allows for a cancer that scores lower
        than any seen, and a third for a reader who misses one more than she did here.
        """
        unseen, misses = self._unseen(), np.full(len(weights), self.misses)
        more_misses = []
        if self.reader_missed is not None:
            owners = (self.scores.patients[each] for each in (self.reader_missed, self.scores.truth))
            missed, cancers = (weights.take(each, axis=1).sum(axis=1, dtype=float) for each in owners)
            misses, more_misses = (
                missed / cancers.clip(min=1),
                [((missed + unseen) / (cancers + unseen).clip(min=1), 0.0)],
            )
        versions = [(misses, 0.0), (misses, unseen), *more_misses] if unseen else [(misses, 0.0)]
        return [self._choose(weights, *version) for version in versions]

    @remembered()
    def _unseen(self) -> float:
        return float(self.scores.unseen(self.misses, self.cancers))

    def _choose(self, weights: np.ndarray, misses: np.ndarray, unseen: float) -> np.ndarray:
        thresholds = np.full((len(self.folds), len(weights), self.fold_count), -np.inf)
        for repeat, (cancers, out) in enumerate(zip(self._ranked_cancers(), thresholds, strict=True)):
            if unseen:
                # Where the target falls on the unseen cancer, the curve is taken to run straight to the lowest seen.
                below, reach = self._below_cancers(repeat), (misses * (len(cancers[0]) / unseen + 1)).clip(max=1)
                out[:] = below[(reach * (len(below) - 1)).astype(int), None]
            kernels.choose_thresholds(weights, *cancers, misses, unseen, out)
        return thresholds

    @remembered(None)
    def _below_cancers(self, repeat: int) -> np.ndarray:
        """Return the thresholds that miss no cancer here, from flagging everything up."""
        values = self.scores.values[repeat]
        return np.r_[-np.inf, np.sort(values[values < values[self.cancers].min()])]

    @remembered()
    def _ranked_cancers(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        ranked = (each.positives[self.cancers[each.positives]] for each in self.scores.rankings)
        repeats = zip(ranked, self.folds, self.scores.values, strict=True)
        return [(self.scores.patients[places], folds[places], values[places]) for places, folds, values in repeats]
