"""Inputs on a common scale, learned from the training rows."""

import numpy as np


def learn_scaling(matrix: np.ndarray) -> np.ndarray:
    """Return two rows: each column's mean, and its standard deviation (1 where it is constant)."""
    # Dividing by a power of two changes no digit, and keeps the squares of huge or tiny values within range.
    unit = np.ldexp(0.5, np.frexp(np.abs(matrix).max(axis=0))[1]).astype(np.result_type(matrix, 0.5))
    values = matrix / unit
    return np.array([values.mean(axis=0) * unit, np.where(np.ptp(values, axis=0) > 0, values.std(axis=0) * unit, 1.0)])


def scaled(matrix: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    return (matrix - scaling[0]) / scaling[1]
