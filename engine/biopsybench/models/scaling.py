"""Inputs on a common scale, learned from the training rows."""

import numpy as np


def learn_scaling(matrix: np.ndarray) -> np.ndarray:
    """Return two rows: each column's mean, and its standard deviation (1 where it is constant)."""
    return np.array([matrix.mean(axis=0), np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1.0)])


def scaled(matrix: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    return (matrix - scaling[0]) / scaling[1]
