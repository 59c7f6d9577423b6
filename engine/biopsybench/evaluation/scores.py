"""One model's held-out scores, sorted once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from biopsybench.evaluation.bootstrap import Draws


class Ranking(NamedTuple):
    """One repeat: each class's positions by rising score, and the `steps` of `kernels.read_curve`."""

    positives: np.ndarray
    negatives: np.ndarray
    steps: np.ndarray


@dataclass(frozen=True, eq=False)
class Scores:
    name: str
    lesions: np.ndarray
    """Which of the comparison's lesions these are."""
    truth: np.ndarray
    patients: np.ndarray
    """Each lesion's column in the draws."""
    values: np.ndarray
    """`[repeat, lesion]`"""
    draws: Draws
    """Stratified: each keeps the number of patients with cancer."""

    @classmethod
    def of(cls, truth: ArrayLike, values: ArrayLike) -> "Scores":
        """Return one score for each of some independent cases, without draws."""
        everyone = np.arange(np.size(truth))
        draws = Draws(everyone, count=0)
        return cls("", everyone, np.asarray(truth, bool), draws.owner, np.array([values], float), draws)

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, places: np.ndarray) -> "Scores":
        """Return the scores at these places, which rise."""
        if len(places) == len(self):
            return self
        lesions, truth, patients = self.lesions[places], self.truth[places], self.patients[places]
        return replace(self, lesions=lesions, truth=truth, patients=patients, values=self.values.take(places, axis=1))

    def apart(self) -> "Scores":
        """Return the same scores with draws among their own patients alone."""
        draws = Draws(self.patients, self.truth, self.draws.count, self.draws.seed)
        return replace(self, patients=draws.owner, draws=draws)

    @cached_property
    def positives(self) -> int:
        return int(np.count_nonzero(self.truth))

    @property
    def negatives(self) -> int:
        return len(self) - self.positives

    @property
    def has_both_classes(self) -> bool:
        return 0 < self.positives < len(self)

    @cached_property
    def clustered(self) -> bool:
        return self.draws.patients < len(self.draws.owner) and np.bincount(self.patients).max(initial=0) > 1

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [_rank(values, self.truth) for values in self.values]

    def patients_among(self, lesions: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.patients[lesions])))

    def unseen(self, misses: float | np.ndarray, cancers: np.ndarray) -> np.ndarray:
        """Return how many cancers to imagine below every score, for a lower limit at this share of `cancers` missed.

        No draw holds a cancer that scores lower than those seen, so where few patients lie beyond the target the
        bootstrap's lower limit is too high. As in an exact binomial limit, one more patient is counted against the
        model: fully up to ten patients beyond the target, and not at all from twenty.
        """
        patients = max(1, self.patients_among(cancers))
        return np.count_nonzero(cancers) / patients * np.clip(2 - np.multiply(misses, patients) / 10, 0, 1)


def _rank(values: np.ndarray, truth: np.ndarray) -> Ranking:
    positives, negatives = (each[np.argsort(values[each])] for each in (np.flatnonzero(truth), np.flatnonzero(~truth)))
    ill, well = values[positives], values[negatives]
    last = np.flatnonzero(np.append(ill[1:] > ill[:-1], True))[: len(ill)]
    steps = np.empty((len(last), 3), np.uint32)
    steps[:, 0], steps[:, 1] = last + 1, well.searchsorted(ill[last], "left")
    # Only a tie between the classes needs a second search, and most scores have few of those.
    steps[:, 2], tied = steps[:, 1], np.flatnonzero(np.append(well, np.nan)[steps[:, 1]] == ill[last])
    steps[tied, 2] = well.searchsorted(ill[last[tied]], "right")
    return Ranking(positives, negatives, steps)
