"""Parzen-window densities of a score in each outcome, and the probability that Bayes' rule gives from them."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logsumexp

POINTS = 400
MARGIN_IN_WINDOWS = 3


class Densities(NamedTuple):
    """Kept on a grid, so that they hold no cases. Each is scaled by its outcome's share of the cases."""

    grid: np.ndarray
    log_negative: np.ndarray
    log_positive: np.ndarray

    def risk(self, scores: np.ndarray) -> np.ndarray:
        """Return the probability of the positive outcome. Past the grid it stays as it is at the edge.

        It never falls as the score rises: otherwise one stray cancer would make its whole tail look malignant.
        """
        weights = np.exp(self.log_positive) + np.exp(self.log_negative)
        risk = expit(self.log_positive - self.log_negative)
        rising = isotonic_regression(risk, weights=weights / weights.max() + 1e-12).x
        return np.interp(scores, self.grid, rising).clip(0, 1)


def parzen_densities(scores: np.ndarray, positive: np.ndarray) -> Densities:
    """Estimate both densities with Gaussian windows of Silverman's width.

    They share one width: with two, the wider would win in both tails.
    """
    classes = [scores[positive == outcome] for outcome in (0, 1)]
    spread = np.sqrt(sum(each.var() * len(each) for each in classes) / len(scores)) or scores.std() or 1.0
    width = max(0.9 * spread * len(scores) ** -0.2, np.ptp(scores) / POINTS)
    grid = np.linspace(scores.min() - MARGIN_IN_WINDOWS * width, scores.max() + MARGIN_IN_WINDOWS * width, POINTS)
    edges = np.linspace(grid[0], grid[-1], 10 * POINTS)

    def log_density(of: np.ndarray) -> np.ndarray:
        # Fine bins make the cost the same for any number of cases.
        counts = np.histogram(of, edges)[0]
        centres = ((edges[1:] + edges[:-1]) / 2)[counts > 0]
        windows = np.log(counts[counts > 0]) - ((grid[:, None] - centres) / width) ** 2 / 2
        return logsumexp(windows, axis=1) - np.log(len(scores) * width * np.sqrt(2 * np.pi))

    return Densities(grid, *map(log_density, classes))
