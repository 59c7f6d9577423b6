"""What the kernel's functions pass to each other, and how they are compiled.

A program is one or more terms laid end to end. Each is a tree in prefix order, as in DEAP, and each node knows its
level, so a subtree ends at the next node that is no deeper than its root and a term starts at every level 0.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

# The kernel allocates nothing, so it can do without reference counts, which cost more than a small function does.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
entry_point = njit(**_OPTIONS)
compiled = njit(**_OPTIONS, no_cpython_wrapper=True)
inlined = njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)

LOG, EXP, ADD, SUB, MUL, DIV, LESS, GREATER, CHOOSE, INPUT, CONSTANT = range(11)
NODE = np.dtype([("value", "f4"), ("column", "u2"), ("code", "u1"), ("level", "u1")], align=True)
"""At a term's root, `value` is the term's weight, in standard deviations of the term."""

SQUARED_ERROR, LIKELIHOOD, PARTIAL_AUC, COX = range(4)

BLOCK = 1024
"""Rows evaluated at a time: few enough that a program's intermediate columns stay in the first-level cache."""
FRONT_SIZES = 64
"""The best program of each size is kept. Larger ones share the last place."""


class Cases(NamedTuple):
    """The training rows, padded to whole lanes with copies of weight 0."""

    columns: np.ndarray
    outcome: np.ndarray
    """The share of the row's weight that is positive, or had the event."""
    weight: np.ndarray
    deaths: np.ndarray
    """For Cox's likelihood, with the latest time first: the events at each time, on the last row of that time."""
    probe: np.ndarray
    """Fixed random numbers. Two terms with the same product with these are the same term."""
    total: float
    mean: float
    """Of the outcome."""


class Rules(NamedTuple):
    fitness: int
    max_length: int
    max_terms: int
    max_depth: int
    initial_depth: int
    tournament: int
    crossover: float
    mutation: float
    ridge: float
    term_cost: float
    node_cost: float
    null_loss: float
    """The loss without any input. A program's cost is its penalised loss as a share of this."""


class Programs(NamedTuple):
    nodes: np.ndarray
    length: np.ndarray
    cost: np.ndarray
    intercept: np.ndarray


class Scratch(NamedTuple):
    """One thread's working memory."""

    slots: np.ndarray
    constants: np.ndarray
    operands: np.ndarray
    terms: np.ndarray
    """Row 0 is all ones, for the intercept. The others hold each term's standardised output."""
    marks: np.ndarray
    score: np.ndarray
    residual: np.ndarray
    curvature: np.ndarray
    weights: np.ndarray
    step: np.ndarray
    hessian: np.ndarray
    histogram: np.ndarray
    branch: np.ndarray
    open_levels: np.ndarray
