"""The separating plane of Bennett and Mangasarian's robust linear program (1992), and the search for its inputs."""

from collections.abc import Callable
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog


class Plane(NamedTuple):
    """A case is on the positive side if weights · x exceeds gamma."""

    weights: np.ndarray
    gamma: float
    violation: float
    """The objective: the two classes' mean shortfalls from a margin of 1, added."""


def robust_plane(matrix: np.ndarray, positive: np.ndarray) -> Plane:
    """Solve the dual, which has a constraint per feature rather than per case. Its multipliers are the plane."""
    sign = np.where(positive, 1.0, -1.0)
    rows = np.column_stack([matrix, -np.ones(len(matrix))]) * sign[:, None]
    distinct, first, copies = np.unique(rows, axis=0, return_index=True, return_counts=True)
    limits = copies * len(rows) / np.bincount(positive)[positive[first]]
    solution = linprog(
        -np.ones(len(distinct)),
        A_eq=distinct.T,
        b_eq=np.zeros(distinct.shape[1]),
        bounds=np.column_stack([np.zeros(len(distinct)), limits]),
        options={"presolve": False},
    )
    if not solution.success:
        raise ArithmeticError(f"The linear program was not solved. {solution.message}")
    *weights, gamma = -solution.eqlin.marginals
    return Plane(np.array(weights), gamma, -solution.fun / len(rows))


def count_subsets(inputs: int, most: int) -> int:
    return sum(comb(inputs, size) for size in range(1, most + 1))


def search_inputs(
    violation: Callable[[tuple[int, ...]], float], inputs: int, most: int, cases: int, exhaustive: bool
) -> tuple[int, ...]:
    """Return the subset of inputs with the least violation. Each input must pay for itself with one case's worth."""
    price = 2 / cases
    best: tuple[int, ...] = ()
    lowest = np.inf
    for size in range(1, min(most, inputs) + 1):
        if lowest <= size * price or (not exhaustive and len(best) < size - 1):
            break
        extensions = [(*best, each) for each in range(inputs) if each not in best]
        for subset in combinations(range(inputs), size) if exhaustive else extensions:
            if (cost := violation(subset) + size * price) < lowest - 1e-9:
                best, lowest = subset, cost
    return best
