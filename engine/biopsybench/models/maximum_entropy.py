"""The distribution of greatest entropy over a table's cells that has the same two-way margins as the table."""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import logsumexp

TOLERANCE = 1e-8
MAX_STEPS = 100


def maximum_entropy(tables: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """Solve each table of counts along the first axis, and return probabilities of the same shape.

    The answer is exp(constraints × multipliers), normalised. Newton's method on the dual finds the optimum that
    de Silva's network climbs to by projected gradient ascent, and still converges when some cells tend to zero.
    """
    constraints = _constraints(tables.shape[1:])
    observed = tables.reshape(len(tables), -1)
    observed = observed / observed.sum(axis=1, keepdims=True)
    log_p = np.full(observed.shape, -np.log(observed.shape[1]))
    for _ in range(MAX_STEPS):
        p = np.exp(log_p)
        shortfall = (observed - p) @ constraints
        if np.abs(shortfall).max(initial=0) < tolerance:
            return p.reshape(tables.shape)
        centred = constraints - (p @ constraints)[:, None, :]
        curvature = (centred * p[:, :, None]).mT @ centred + 1e-12 * np.eye(constraints.shape[1])
        step = np.linalg.solve(curvature, shortfall[:, :, None])[:, :, 0] @ constraints.T
        log_p = _climb(log_p, step, observed)
    raise ArithmeticError("The distribution of greatest entropy was not found. Use fewer risk factors or bands.")


def _climb(log_p: np.ndarray, step: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Halve each table's step until its likelihood does not fall."""
    for _ in range(60):
        moved = log_p + step
        moved -= logsumexp(moved, axis=1, keepdims=True)
        worse = (observed * (moved - log_p)).sum(axis=1) < -1e-13
        if not worse.any():
            break
        step[worse] /= 2
    return moved


@cache
def _constraints(shape: tuple[int, ...]) -> np.ndarray:
    """Return a row per cell and a column per independent mean: of each level but the first, and each pair of those."""
    cells = np.indices(shape).reshape(len(shape), -1)
    levels = [axis[:, None] == np.arange(1, size) for axis, size in zip(cells, shape, strict=True)]
    pairs = [(a[:, :, None] & b[:, None, :]).reshape(len(a), -1) for a, b in combinations(levels, 2)]
    return np.hstack(levels + pairs).astype(float)
