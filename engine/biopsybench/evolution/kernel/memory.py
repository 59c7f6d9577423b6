"""Allocates everything that the kernel works on."""

import math

import numpy as np

from biopsybench.evolution.kernel.lanes import STEP, WIDTH
from biopsybench.evolution.kernel.layout import BLOCK, NODE, Cases, Programs, Rules, Scratch
from biopsybench.evolution.kernel.variation import NEW_BRANCH

_HISTOGRAM_BINS = 1024


def new_cases(columns: np.ndarray, outcome: np.ndarray, weight: np.ndarray, deaths: np.ndarray) -> Cases:
    """Lay out columns (one to a row of the array) and the rows' outcomes, weights and deaths."""
    rows = len(weight)
    probe = np.random.default_rng(0).normal(size=rows) / math.sqrt(rows)
    padded_columns = _padded(columns)
    padded_columns[:, rows:] = columns[:, :1]
    total = float(weight.sum())
    return Cases(
        padded_columns, *map(_padded, (outcome, weight, deaths, probe)), total, float(weight @ outcome) / total
    )


def new_programs(count: int, width: int) -> Programs:
    return Programs(np.zeros((count, width), NODE), np.zeros(count, np.intp), np.full(count, np.inf), np.zeros(count))


def new_scratch(cases: Cases, rules: Rules, width: int) -> Scratch:
    rows = len(cases.weight)
    # Each level of a tree leaves at most two arguments waiting.
    stack = 2 * rules.max_depth + 8
    # One more for the intercept, and one for a term that is tried and dropped.
    weights = rules.max_terms + 2
    terms = _aligned(weights, rows)
    terms[0] = 1
    return Scratch(
        # The extra lanes keep slots from lying a whole page apart, where they would compete for the same cache lines.
        slots=_aligned(stack, min(rows, BLOCK) + WIDTH),
        constants=_aligned(stack, WIDTH),
        operands=np.zeros((stack, 2), np.intp),
        terms=terms,
        marks=np.zeros(weights),
        score=_aligned(rows),
        residual=_aligned(rows),
        curvature=_aligned(rows),
        weights=np.zeros(weights),
        step=np.zeros(weights),
        hessian=np.zeros((weights, weights)),
        histogram=np.zeros((_HISTOGRAM_BINS, 2)),
        branch=np.zeros(3 * width + NEW_BRANCH, NODE),
        open_levels=np.zeros(stack, np.intp),
    )


def _padded(values: np.ndarray) -> np.ndarray:
    rows = values.shape[-1]
    padded = _aligned(*values.shape[:-1], math.ceil(rows / WIDTH) * WIDTH)
    padded[..., :rows] = values
    return padded


def _aligned(*shape: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + WIDTH, np.float32)
    start = -memory.ctypes.data % STEP // 4
    return memory[start : start + size].reshape(shape)
