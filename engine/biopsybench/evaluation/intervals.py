"""95% intervals and p-values that belong to no one metric. NaN in gives NaN out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, expit, logit, ndtr, ndtri

from biopsybench.evaluation.estimate import Estimate

TAIL = 0.025
Z = float(ndtri(1 - TAIL))
Limits = tuple[Any, Any]


def ratio(top: ArrayLike, bottom: ArrayLike) -> np.ndarray:
    """Divide, with NaN where there is nothing to divide by."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def exact(hits: ArrayLike, trials: ArrayLike) -> Limits:
    """Return the interval of Clopper and Pearson (1934). Counts may be fractions, such as means over repeats."""
    hits, misses = np.asarray(hits, float), np.subtract(trials, hits)
    lower = np.where(hits > 1e-9, betaincinv(hits, misses + 1, TAIL), 0.0)
    upper = np.where(misses > 1e-9, betaincinv(hits + 1, misses, 1 - TAIL), 1.0)
    defined = np.greater(trials, 0)
    return np.where(defined, lower, np.nan), np.where(defined, upper, np.nan)


def proportion(name: str, hits: float, trials: int) -> Estimate:
    if not trials:
        return Estimate.undefined(name, "There are no cases to count.")
    lower, upper = exact(hits, trials)
    return Estimate(name, hits / trials, float(lower), float(upper), trials)


def design_effect(values: np.ndarray, trials: np.ndarray, patients: np.ndarray) -> float:
    """Return how many of these cases are worth one independent case, for the estimate sum(values) / sum(trials).

    This is the variance under resampling patients over that under resampling cases, in closed form. Dividing the
    counts by it carries an exact interval over to clustered data (Korn and Graubard 1998).
    """
    total, per_patient = trials.sum(), np.bincount(patients, trials)
    if not total or per_patient.max() <= 1 + 1e-9:
        return 1.0
    residuals = values - trials * values.sum() / total
    apart = residuals @ residuals
    together = np.square(np.bincount(patients, residuals)).sum()
    # `apart` is about the count of the rarer outcome. Few of those say little, so lean towards the worst case, in
    # which each patient's cases all agree.
    worst = per_patient @ per_patient / total
    return max(1.0, float((together + 2 * worst) / (apart + 2)))


def share(hits: np.ndarray, trials: np.ndarray, patients: np.ndarray) -> tuple[float, float, float]:
    """Return sum(hits) / sum(trials) and its exact interval, given each case's part in both."""
    hits, trials = hits.astype(float), trials.astype(float)
    effect = design_effect(hits, trials, patients)
    lower, upper = exact(hits.sum() / effect, trials.sum() / effect)
    return float(ratio(hits.sum(), trials.sum())), float(lower), float(upper)


def paired_shares(differences: np.ndarray, patients: np.ndarray) -> tuple[float, float, float]:
    """Return the interval (Bonett and Price 2012) and exact McNemar p-value for the mean of paired differences."""
    if not len(differences):
        return np.nan, np.nan, np.nan
    effect = design_effect(differences, np.ones(len(differences)), patients)
    gained, lost = differences.clip(min=0).sum() / effect, -differences.clip(max=0).sum() / effect
    up, down = np.array([gained + 1, lost + 1]) / (len(differences) / effect + 2)
    reach = Z * np.sqrt((up + down - (up - down) ** 2) / (len(differences) / effect + 2))
    p_value = 1.0 if gained == lost else min(1.0, 2 * betainc(max(gained, lost), min(gained, lost) + 1, 0.5))
    return max(up - down - reach, -1.0), min(up - down + reach, 1.0), p_value


def percentile(draws: np.ndarray) -> Limits:
    """Return the percentile interval along the first axis, leaving out draws in which the value is undefined."""
    if not len(draws):
        return np.full(draws.shape[1:], np.nan), np.full(draws.shape[1:], np.nan)
    # np.nanquantile gives the same, but one column at a time and with a warning for each empty one.
    ordered, last = np.sort(draws, axis=0), (~np.isnan(draws)).sum(axis=0) - 1
    places = np.multiply.outer([TAIL, 1 - TAIL], last.clip(min=0))
    below, above = (np.take_along_axis(ordered, side(places).astype(int), 0) for side in (np.floor, np.ceil))
    lower, upper = below + (above - below) * (places % 1)
    return lower, upper


def envelope(first: Limits, second: Limits) -> Limits:
    """Return the narrowest interval that holds both. Where the second is undefined, the first stands."""
    return np.where(second[0] < first[0], second[0], first[0]), np.where(second[1] > first[1], second[1], first[1])


def area_limits(area: float, draws: np.ndarray) -> Limits:
    """Return the percentile interval of an area, widened to hold the normal interval of its log odds.

    The percentile interval alone sits too high when the area is near 1 or the patients are few.
    """
    draws = draws[~np.isnan(draws)]
    if len(draws) < 2 or not 0 < area < 1:
        return percentile(draws)
    reach = Z * draws.std(ddof=1) / (area * (1 - area))
    return envelope(percentile(draws), (expit(logit(area) - reach), expit(logit(area) + reach)))


def normal_p(difference: float, error: float) -> float:
    """Return the two-sided p-value of a difference with this standard error."""
    if error == 0:
        return float(abs(difference) < 1e-12)
    return float(2 * ndtr(-abs(difference) / error))


def bootstrap_p(difference: float, draws: np.ndarray) -> float:
    """Test a difference against the spread of its draws, as pROC does, and against the share of them beyond zero.

    The larger p-value stands, so that skewed draws cannot make a difference significant while its interval holds zero.
    """
    draws = draws[~np.isnan(draws)]
    if len(draws) < 2:
        return np.nan
    beyond_zero = 2 * min(np.mean(draws <= 1e-12), np.mean(draws >= -1e-12))
    return min(1.0, max(normal_p(difference, float(draws.std(ddof=1))), float(beyond_zero)))


def ratio_limits(top: Estimate, bottom: Estimate) -> tuple[float, float]:
    """Return the interval for a ratio of two independent shares, recovered from their own (Donner and Zou 2012)."""

    def lowest(top: Estimate, bottom: Estimate) -> float:
        product = top.value * bottom.value
        low, high = top.lower * (2 * top.value - top.lower), bottom.upper * (2 * bottom.value - bottom.upper)
        return low / (product + np.sqrt(max(product**2 - low * high, 0))) if low else 0.0

    inverse = lowest(bottom, top)
    return lowest(top, bottom), 1 / inverse if inverse else np.inf


def holm(p_values: ArrayLike) -> np.ndarray:
    """Adjust one family of p-values after Holm (1979). Undefined ones do not count towards it."""
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
