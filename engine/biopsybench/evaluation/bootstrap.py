"""Bootstrap draws that pick whole patients."""

import copy
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from threading import Event

import numpy as np
import pandas as pd

from biopsybench.errors import Cancelled
from biopsybench.evaluation import kernels

BLOCK_BYTES = 2**18
UNWANTED: ContextVar[Event] = ContextVar("unwanted")
"""A thread that sets this has its draws end in `Cancelled` once the event is set."""


def numbered(labels: np.ndarray) -> np.ndarray:
    """Number the distinct labels from 0, in order of appearance."""
    # The usual file has a patient and a lesion for every row, and then nothing needs hashing.
    if labels.dtype.kind in "iu" and (labels[1:] > labels[:-1]).all():
        return np.arange(len(labels))
    return pd.factorize(labels)[0]


class Draws:
    """The same draws for everything computed from these cases, so that differences are paired.

    A draw is a row of weights, one for each patient; `owner` gives each case's column. Patients are picked within
    `strata` (small whole numbers, or booleans), and a patient belongs to the highest stratum among her cases.
    """

    def __init__(self, patients: np.ndarray, strata: np.ndarray | None = None, count: int = 2000, seed: int = 0):
        codes = numbered(np.asarray(patients))
        self.count, self.seed, self.patients = count, seed, int(codes.max(initial=-1)) + 1
        stratum = np.zeros(self.patients, np.uint8)
        if strata is not None:
            np.maximum.at(stratum, codes, np.asarray(strata, np.uint8))
        column = np.empty(self.patients, np.uint32)
        column[np.argsort(stratum, kind="stable")] = np.arange(self.patients, dtype=np.uint32)
        self.owner = column[codes]
        self.ones = np.ones((1, self.patients), np.uint8)
        """The draw that picks everyone once, and so gives the point estimate."""
        self._ends = tuple(np.bincount(stratum).cumsum())

    def unstratified(self) -> "Draws":
        """Return draws with the same columns in which prevalence varies too."""
        other = copy.copy(self)
        other._ends = (self.patients,)
        return other

    def map(self, statistic: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Apply a function of `weights[draw, patient]` a block of draws at a time, and join the results."""
        if not self.count:
            return statistic(self.ones)[:0]
        return np.concatenate([statistic(block) for block in self._blocks()])

    def rows(self) -> Iterator[np.ndarray]:
        """Yield the positions of the cases in each draw, for statistics that take no weights."""
        positions = np.arange(len(self.owner))
        for block in self._blocks():
            for weights in block:
                yield np.repeat(positions, weights[self.owner])

    def totals(self, terms: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """Return `[draw, term]`: the sum of each row of `terms[term, case]` in each draw."""
        per_patient = np.array([np.bincount(owner, term, self.patients) for term in terms], np.float32)
        return self.map(lambda weights: weights.astype(np.float32) @ per_patient.T).astype(float)

    def _blocks(self) -> Iterator[np.ndarray]:
        size = max(8, BLOCK_BYTES // max(self.patients, 1))
        seeds = np.random.default_rng(self.seed).integers(2**64, size=self.count, dtype=np.uint64)
        unwanted = UNWANTED.get(Event())
        for start in range(0, self.count, size):
            if unwanted.is_set():
                raise Cancelled
            yield _draw(self.patients, self._ends, seeds[start : start + size])


def _draw(patients: int, ends: tuple[int, ...], seeds: np.ndarray) -> np.ndarray:
    weights = np.zeros((len(seeds), patients), np.uint8)
    kernels.resample(weights, np.array(ends, np.int64), seeds)
    return weights
