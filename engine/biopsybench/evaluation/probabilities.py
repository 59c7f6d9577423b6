"""Metrics that read the scores as probabilities."""

import numpy as np
from scipy.special import expit, logit

from biopsybench.evaluation.intervals import percentile, ratio
from biopsybench.evaluation.measure import Measure
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.registry import NUMBER, Metrics
from biopsybench.evaluation.roc import ONE_CLASS
from biopsybench.evaluation.scores import Scores

BENEFIT_THRESHOLD = 0.1
NAMES = ("brier", "calibration_slope", "calibration_intercept", f"net_benefit_at_{BENEFIT_THRESHOLD}")
# A score of exactly 0 or 1 has no log odds.
CERTAIN = 1e-6
MAX_STEPS = 60


@remembered()
def measures(scores: Scores, intervals: bool) -> dict[str, Measure]:
    if not scores.has_both_classes:
        return dict.fromkeys(NAMES, Measure.undefined(ONE_CLASS))
    by_repeat, terms = _terms(scores)
    draws = np.zeros((0, len(NAMES)))
    if intervals:
        totals = scores.draws.unstratified().totals(np.vstack([terms, np.ones(len(scores))]), scores.patients)
        draws = ratio(totals[:, :-1], totals[:, -1:])
    lower, upper = percentile(draws)
    found = {name: Measure(by_repeat[:, at], draws[:, at], (lower[at], upper[at])) for at, name in enumerate(NAMES)}
    if np.isnan(found["calibration_slope"].value):
        found["calibration_slope"] = Measure.undefined("It needs scores that vary, and that overlap between outcomes.")
    return found


def unseen_disagreements(scores: Scores) -> np.ndarray:
    """Return what two more patients, with a cancer that one model alone flags, would add to each draw of a difference.

    A difference in net benefit rests on the few such cancers, and a sample with none would otherwise look certain.
    There is one for each model, as in the interval for paired shares.
    """
    picks = np.random.default_rng([scores.draws.seed, 2]).poisson(1, (2, scores.draws.count))
    return (picks[0] - picks[1]) / max(1, scores.patients_among(np.ones(len(scores), bool)))


@remembered()
def _terms(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Return each metric as `[repeat, metric]`, and as `[metric, lesion]`: terms whose mean is the metric.

    For a fitted coefficient the terms are each lesion's influence on it, so a draw takes one Newton step from the
    full fit instead of fitting again.
    """
    truth, by_repeat, total = scores.truth.astype(float), [], np.zeros((len(NAMES), len(scores)))
    gain = np.where(scores.truth, 1, -BENEFIT_THRESHOLD / (1 - BENEFIT_THRESHOLD))
    for risks, (ill, well, _) in zip(scores.values, scores.rankings, strict=True):
        odds = logit(np.where(risks == 0, CERTAIN, np.where(risks == 1, 1 - CERTAIN, risks)))
        overlap = odds[ill[0]] < odds[well[-1]] and odds[well[0]] < odds[ill[-1]]
        ones = np.ones(len(odds))
        slope = _last_coefficient(truth, np.array([ones, odds]), 0.0, [0, 1]) if overlap else np.nan * ones
        intercept = _last_coefficient(truth, ones[None], odds, [0])
        terms = np.array([np.square(risks - truth), slope, intercept, gain * (risks >= BENEFIT_THRESHOLD)])
        by_repeat.append(terms.mean(axis=1))
        total += terms
    return np.array(by_repeat), total / len(by_repeat)


def _last_coefficient(
    truth: np.ndarray, inputs: np.ndarray, offset: np.ndarray | float, start: list[int]
) -> np.ndarray:
    """Fit a logistic regression by Newton's method, and return its last coefficient plus each case's influence."""
    fitted, step, gradient_before = np.array(start, float), np.zeros(len(start)), np.inf
    for _ in range(MAX_STEPS):
        risks = expit(fitted @ inputs + offset)
        residuals = truth - risks
        gradient = inputs @ residuals
        if gradient @ step < -gradient_before / 2:
            # The step went far past the maximum, as it can from badly calibrated scores.
            step /= 2
            fitted -= step
            continue
        inverse = np.linalg.pinv((inputs * (risks * (1 - risks))) @ inputs.T, hermitian=True)
        step = inverse @ gradient
        if np.abs(step).max() < 1e-5:
            return fitted[-1] + len(truth) * (inverse[-1] @ inputs) * residuals
        step /= max(1, np.abs(step).max() / (1 + np.abs(fitted).max()))
        fitted, gradient_before = fitted + step, gradient @ step
    return np.full(len(truth), np.nan)


_LABELS = {
    "brier": ("Brier score", "The mean squared gap between probability and outcome. Lower is better."),
    "calibration_slope": ("Calibration slope", "1 is ideal. Below 1, the probabilities are too extreme."),
    "calibration_intercept": ("Calibration intercept", "0 is ideal. Above 0, the probabilities are too low."),
    f"net_benefit_at_{NUMBER}": (
        "Net benefit at a risk of {}",
        "True positives per case, less false positives weighed by the odds of that risk.",
    ),
}
METRICS = Metrics(lambda scores, asked: measures(scores, asked.intervals), _LABELS, needs_probabilities=True)
