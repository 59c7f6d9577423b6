"""How many cases a prediction model needs, by the criteria of Riley and others (BMJ 2020;368:m441)."""

from math import ceil, exp, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from biopsybench.errors import InputError

SHRINKAGE = 0.9
OPTIMISM = 0.05
MARGIN = 0.05
CAUTIOUS_SHARE = 0.15
_Z = 1.96


class Sizes(NamedTuple):
    """The cases that each criterion asks for. A study needs the largest."""

    shrinkage: int
    optimism: int
    overall_risk: int


def highest_r2(prevalence: float) -> float:
    """Return the Cox–Snell R² of a perfect model."""
    _check_prevalence(prevalence)
    return 1 - exp(2 * _null_likelihood(prevalence))


def highest_censored_r2(rate: float, follow_up: float) -> float:
    """The same for events at a constant `rate` a year, with a mean `follow_up` in years."""
    if min(rate, follow_up) <= 0 or (events := rate * follow_up) > 1:
        raise InputError("The event rate times the mean follow-up must be above 0 and at most 1. Check both.")
    return 1 - exp(2 * (events * log(events) - events))


def cautious_r2(highest: float) -> float:
    """Return what Riley advises when nothing is known of the model's strength."""
    return CAUTIOUS_SHARE * highest


def r2_from_auc(auc: float, prevalence: float) -> float:
    """Take the log-odds as normal in each class (Riley, Van Calster and Collins 2021), and integrate, not simulate."""
    _check_prevalence(prevalence)
    if not 0.5 < auc < 1:
        raise InputError(f"The AUC must lie above 0.5 and below 1, not at {auc:g}. Give that of a useful model.")
    gap = sqrt(2) * NormalDist().inv_cdf(auc)
    points, weights = np.polynomial.hermite_e.hermegauss(80)
    of_negatives = log(prevalence / (1 - prevalence)) + gap * points - gap**2 / 2
    losses = (1 - prevalence) * np.logaddexp(0, of_negatives) + prevalence * np.logaddexp(0, -of_negatives - gap**2)
    return 1 - exp(2 * (_null_likelihood(prevalence) + np.average(losses, weights=weights)))


def binary_sizes(r2: float, parameters: int, prevalence: float) -> Sizes:
    against_overfitting = _against_overfitting(r2, highest_r2(prevalence), parameters)
    return Sizes(*against_overfitting, ceil((_Z / MARGIN) ** 2 * prevalence * (1 - prevalence)))


def censored_sizes(r2: float, parameters: int, rate: float, follow_up: float, horizon: float) -> Sizes:
    """The last criterion keeps both limits of the overall risk by `horizon` years within the margin."""
    against_overfitting = _against_overfitting(r2, highest_censored_r2(rate, follow_up), parameters)
    risk = 1 - exp(-rate * horizon)
    rates = [-log(1 - limit) / horizon for limit in (risk - MARGIN, risk + MARGIN) if 0 < limit < 1]
    return Sizes(*against_overfitting, ceil(rate / follow_up * (_Z / min(abs(each - rate) for each in rates)) ** 2))


def _against_overfitting(r2: float, highest: float, parameters: int) -> tuple[int, int]:
    if parameters < 1:
        raise InputError("A model needs at least one parameter. Count its candidate inputs.")
    limit = min(highest * (1 - OPTIMISM), SHRINKAGE)
    if not 0 < r2 < limit:
        raise InputError(
            f"With this outcome the criteria need a Cox–Snell R² above 0 and below {limit:.3f}, not {r2:.3f}. "
            "Expect less of the model."
        )

    def needed(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))

    return needed(SHRINKAGE), needed(r2 / (r2 + OPTIMISM * highest))


def _null_likelihood(prevalence: float) -> float:
    return prevalence * log(prevalence) + (1 - prevalence) * log(1 - prevalence)


def _check_prevalence(prevalence: float) -> None:
    if not 0 < prevalence < 1:
        raise InputError(f"The prevalence must lie between 0 and 1, not at {prevalence:g}. Write 17% as 0.17.")
