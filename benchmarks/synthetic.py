"""Synthetic problems with a known truth, in units like a clinic's and with inputs that carry nothing.

The search's defaults are chosen on `TUNING` and `PLAIN`. `FINAL` is for the reported measurement alone.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

Rng = np.random.Generator
Problem = Callable[[Rng, int], tuple[np.ndarray, np.ndarray]]
"""Returns the inputs and each row's true log-odds."""


def _measurements(rng: Rng, rows: int, columns: int = 10) -> np.ndarray:
    """Return positive columns on scales from 0.1 to 100, every other one skewed."""
    normal = rng.normal(size=(rows, columns))
    shaped = np.where(np.arange(columns) % 2, np.exp(0.5 * normal), np.abs(1 + 0.25 * normal))
    return shaped * np.resize([50, 10, 1, 100, 0.1], columns)


def _standard(x: np.ndarray) -> np.ndarray:
    return (x - x.mean(axis=0)) / x.std(axis=0)


def interaction(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows)
    z = _standard(x).T
    return x, 1.8 * z[0] * z[2] + 0.9 * z[4] - 0.5 * z[1]


def ratio_window(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows)
    return x, 3.5 * np.abs(np.log(10 * x[:, 1] / x[:, 3])) - 2 + 0.7 * _standard(x[:, 0])


def thresholds(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows)
    return x, 2.5 * (x[:, 0] > 60) + 3 * (x[:, 1] > 9) * (x[:, 2] < 1.05) + 2 * (x[:, 3] < 65) - 2.3


def switch(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows)
    z = _standard(x).T
    return x, np.where(x[:, 0] > 48, 2 * z[2], -1.5 * z[4]) + 0.5 * z[1]


def crossing(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows, 12)
    z = _standard(x).T
    return x, 1.3 * z[2] * z[6] - 1.1 * z[0] * z[4] + 0.8 * z[8]


def two_ratios(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows, 8)
    first, second = x[:, 1] / x[:, 7] / 10, x[:, 3] / x[:, 5] / 2
    return x, 3 * (first > 1.8) + 3 * (first < 0.6) + 0.8 * np.log(second) - 1.3


def normal_range(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows, 15)
    return x, 2.5 * ((x[:, 0] < 38) | (x[:, 0] > 63)) + 2 * (x[:, 5] > 70) + 0.6 * _standard(x[:, 2]) - 1.4


def dose_by_group(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = _measurements(rng, rows)
    x[:, 9] = rng.random(rows) < 0.45
    dose = np.log(x[:, 3] / x[:, 0] / 2)
    return x, np.where(x[:, 9] > 0, 3.5 * dose, -1.5 * dose) + 1.5 * (x[:, 6] > 11) - 0.6


def correlated(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Many noisy, skewed readings of a few hidden causes, with classes that nearly separate."""
    causes = rng.normal(size=(rows, 5))
    readings = np.repeat(causes, 5, axis=1) + rng.normal(size=(rows, 25)) * np.resize([0.15, 0.3, 0.5, 0.7, 1], 25)
    readings += 0.5 * causes[:, :1]
    return np.exp(0.25 * readings) * np.resize([1, 20, 300], 25), causes @ [9, 4, 2.5, 1, 0] - 3


def graded(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Eight grades from 0 to 6, each a noisy view of one severity."""
    severity = rng.normal(size=rows)
    views = severity[:, None] + rng.normal(size=(rows, 8)) * np.linspace(0.3, 0.9, 8)
    return np.clip(np.round(2 + 2 * views), 0, 6), 12 * severity - 4


def weak_effects(rng: Rng, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """A few related yes-or-no findings and two measurements, which add up to a modest signal."""
    findings = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 8)) > np.linspace(-0.5, 1.5, 8)
    x = np.column_stack([findings, _measurements(rng, rows, 2)])
    return x, _standard(x) @ [0.7, 0.5, -0.4, 0.3, 0.3, 0.15, 0, 0, 0.7, 0.1]


TUNING: list[Problem] = [interaction, ratio_window, thresholds, switch]
FINAL: list[Problem] = [crossing, two_ratios, normal_range, dose_by_group]
PLAIN: list[Problem] = [correlated, graded, weak_effects]
"""Where logistic regression is about right, and a search can only overfit."""


def draw(problem: Problem, rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    inputs, log_odds = problem(rng, rows)
    return inputs, (rng.random(rows) < expit(log_odds)).astype(int)
