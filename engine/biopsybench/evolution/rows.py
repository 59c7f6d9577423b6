"""The training rows as the kernel reads them: float32 columns, with identical rows merged."""

import numpy as np
import pandas as pd
from deap import gp

from biopsybench.evolution import trees
from biopsybench.evolution.kernel import lanes
from biopsybench.evolution.outcome import Outcome

_ORDINARY = (1e-5, 1e9)
"""An input whose typical value lies outside these is searched in another unit."""
_LARGEST = 1e15
"""Sums of squares must stay within float32."""


def aligned(*shape: int) -> np.ndarray:
    """Return float32 zeros that start on a vector boundary."""
    spare = np.zeros(np.prod(shape) + lanes.WIDTH, np.float32)
    return spare[-spare.ctypes.data % lanes.BYTES // 4 :][: np.prod(shape)].reshape(shape)


class Rows:
    def __init__(self, matrix: np.ndarray, outcome: Outcome) -> None:
        used = np.flatnonzero((outcome.exposure > 0) | (outcome.events > 0))
        values = matrix[used]
        self._scales = [_scale(column) for column in values.T]
        with np.errstate(over="ignore"):
            values *= self._scales
        values = values.clip(-_LARGEST, _LARGEST, out=values).astype(np.float32)
        merged = pd.factorize(np.array([row.tobytes() for row in values], object))[0]
        self.outcome, self.count, self.inputs = outcome, merged.max() + 1, matrix.shape[1]
        self.padded = -(-self.count // lanes.WIDTH) * lanes.WIDTH
        self.columns = aligned(self.inputs, self.padded)
        self.columns[:, merged] = values.T
        # The padding repeats a real row, so that it overflows only where that row does, and it has no weight.
        self.columns[:, self.count :] = self.columns[:, :1]
        self.events, self.exposure = aligned(2, self.padded)
        self.events[: self.count] = np.bincount(merged, outcome.events[used])
        self.exposure[: self.count] = np.bincount(merged, outcome.exposure[used])

    def in_original_units(self, tree: gp.PrimitiveTree) -> gp.PrimitiveTree:
        if set(self._scales) == {1}:
            return tree

        def feature(place: int) -> list[trees.Token]:
            return [f"ARG{place}"] if self._scales[place] == 1 else ["mul", self._scales[place], f"ARG{place}"]

        return trees.from_tokens(trees.fold(tree, lambda value: [value], feature, trees.joined))


def _scale(column: np.ndarray) -> float:
    sizes = np.abs(column[column != 0])
    typical = np.partition(sizes, len(sizes) // 2)[len(sizes) // 2] if len(sizes) else 1.0
    return 1.0 if _ORDINARY[0] <= typical <= _ORDINARY[1] else float(f"1e{min(-round(np.log10(typical)), 300)}")
