"""The paper's nine functions as a DEAP primitive set. These float64 definitions are the model's meaning."""

import numpy as np
from deap import gp

NEAR_ZERO = 1e-6
"""Dividing by anything nearer to zero gives 0, and so does its logarithm."""
EXP_LIMIT = 30.0
"""The argument of exp is held between this and its negative."""
MAX_DEPTH = 17
"""Koza's limit. It bounds the kernel's stacks."""
MAX_TERMS = 16
"""The most terms of a sum that can each have a fitted weight."""


def divide(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.abs(b) < NEAR_ZERO, 0.0, np.divide(a, b))


def log(a: np.ndarray) -> np.ndarray:
    return np.log(np.where(np.abs(a) < NEAR_ZERO, 1.0, np.abs(a)))


def exp(a: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(a, -EXP_LIMIT, EXP_LIMIT))


def primitive_set(inputs: int) -> gp.PrimitiveSet:
    """Return the functions in the order of the kernel's codes, with the inputs as ARG0, ARG1 and so on."""
    primitives = gp.PrimitiveSet("formula", inputs)
    primitives.addPrimitive(log, 1, "log")
    primitives.addPrimitive(exp, 1, "exp")
    primitives.addPrimitive(np.add, 2, "add")
    primitives.addPrimitive(np.subtract, 2, "sub")
    primitives.addPrimitive(np.multiply, 2, "mul")
    primitives.addPrimitive(divide, 2, "div")
    primitives.addPrimitive(lambda a, b: np.less(a, b) * 1.0, 2, "less")
    primitives.addPrimitive(lambda a, b: np.greater(a, b) * 1.0, 2, "greater")
    primitives.addPrimitive(lambda test, yes, no: np.where(test > 0, yes, no), 3, "choose")
    return primitives


_SET = primitive_set(0)
PRIMITIVES = {each.name: each for each in _SET.primitives[object]}
FUNCTIONS = {name: _SET.context[name] for name in PRIMITIVES}
