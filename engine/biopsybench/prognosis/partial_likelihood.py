"""Cox's (1972) partial likelihood with Efron's (1977) treatment of ties, maximised by Newton's method."""

import numpy as np

from biopsybench.prognosis.survival import FollowUp

_STEPS = 100


def maximise(design: np.ndarray, follow_up: FollowUp, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights of standardised columns under a ridge penalty, and their covariance."""
    ridge = np.eye(design.shape[1]) * max(penalty, 1e-8)
    weights, step, best = np.zeros(len(ridge)), np.zeros(len(ridge)), -np.inf
    for _ in range(_STEPS):
        trial = weights + step
        with np.errstate(all="ignore"):
            likelihood, gradient, information = _derivatives(design, follow_up, trial)
        likelihood -= float(trial @ ridge @ trial) / 2
        if not (np.isfinite(likelihood) and likelihood >= best and np.isfinite(information).all()):
            step /= 2
            continue
        weights, best, gradient = trial, likelihood, gradient - ridge @ trial
        covariance = np.linalg.inv(information + ridge)
        step = covariance @ gradient
        if gradient @ step < 1e-9:
            break
    return weights + step, covariance


def _derivatives(design: np.ndarray, follow_up: FollowUp, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    event, place, times = follow_up.event, follow_up.place, len(follow_up.times)
    index = design @ weights
    index -= index.max()
    ratio = np.exp(index)
    # A term for each event. The k-th of d tied events finds k/d of each of them already gone.
    at = np.sort(place[event])
    gone = (np.arange(len(at)) - np.searchsorted(at, at)) / follow_up.events[at]

    def at_risk(values: np.ndarray) -> np.ndarray:
        return follow_up.still_there(values)[at] - gone * np.bincount(place, values * event)[at]

    totals = at_risk(ratio)
    means = np.array([at_risk(ratio * column) for column in design.T]).reshape(-1, len(at)) / totals
    hazard = np.bincount(at, 1 / totals, times).cumsum()[place] - event * np.bincount(at, gone / totals, times)[place]
    expected = ratio * hazard
    likelihood = float(index[event].sum() - np.log(totals).sum())
    return likelihood, (event - expected) @ design, design.T * expected @ design - means @ means.T
