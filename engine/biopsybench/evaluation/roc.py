"""What the ROC curve gives, and DeLong's variance. Higher always means more malignant: nothing is flipped."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from biopsybench.evaluation import kernels
from biopsybench.evaluation.intervals import TAIL, Z, area_limits, design_effect, percentile
from biopsybench.evaluation.kernels import ACHIEVABLE, AREA, PRECISION_AREA, SPECIFICITY
from biopsybench.evaluation.labels import area_name, specificity_name
from biopsybench.evaluation.measure import Measure
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.registry import NUMBER, Metrics
from biopsybench.evaluation.scores import Scores

ONE_CLASS = "It needs cases of both outcomes."


class Reading(NamedTuple):
    """Each is `[repeat or draw, point, measure]`, with the measures of `kernels.read_curve`."""

    by_repeat: np.ndarray
    draws: np.ndarray
    cautious: np.ndarray
    """The same draws with the unseen cancers of `Scores.unseen`. They give the lower limits."""


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    """Return the area under the ROC curve, with ties counting half, or NaN if there is only one class."""
    return area(Scores.of(truth, scores), False).value


def read(scores: Scores, misses: tuple[float, ...], drawn: bool, resting_on: tuple[float, ...] = ()) -> Reading:
    """Read the curve at these shares of cancers missed. The scores must have both classes.

    `resting_on` gives, for each point, the share whose cancers decide how many go unseen. By default it is its own.
    """
    shares, prevalence = np.array(misses), np.array([scores.positives / len(scores)])
    by_repeat = np.concatenate(_read(scores, scores.draws.ones, shares, prevalence))
    if not drawn:
        return Reading(by_repeat, by_repeat[:0], by_repeat[:0])
    # Unseen cancers use up some of the misses allowed, so the curve is read a second time at fewer misses.
    unseen = scores.unseen(np.array(resting_on or misses), scores.truth) / scores.positives * (shares < 1)
    shifted, prevalences = shares * (1 + unseen) - unseen, iter(prevalence_draws(scores))

    def in_draws(weights: np.ndarray) -> np.ndarray:
        prevalence = np.fromiter(prevalences, float, len(weights))
        return np.mean(_read(scores, weights, np.r_[shares, shifted.clip(min=0)], prevalence), axis=0)

    both = scores.draws.map(in_draws) if scores.draws.count else np.tile(by_repeat[:0], (1, 2, 1))
    draws, cautious = np.split(both, 2, axis=1)
    cautious[:, :, AREA] /= 1 + unseen
    # Short of the lowest cancer that was seen, the curve is taken to run straight to it.
    short = shifted < 0
    cautious[:, short] *= (1 + shifted[short] / unseen[short])[:, None]
    return Reading(by_repeat, draws, cautious)


def prevalence_draws(scores: Scores) -> np.ndarray:
    """Return a prevalence for each draw. Stratified draws hold it still, but precision depends on it."""
    effect = design_effect(scores.truth, np.ones(len(scores)), scores.patients) if scores.clustered else 1.0
    rng = np.random.default_rng([scores.draws.seed, 1])
    return rng.beta(scores.positives / effect, scores.negatives / effect, scores.draws.count)


def _read(scores: Scores, weights: np.ndarray, misses: np.ndarray, prevalence: np.ndarray) -> list[np.ndarray]:
    points, place = np.unique(misses, return_inverse=True)
    readings = []
    for ill, well, steps in _ranked_patients(scores):
        out = np.full((len(weights), len(points), PRECISION_AREA + 1), np.nan)
        kernels.read_curve(weights, ill, well, steps, points, prevalence, out)
        readings.append(out[:, place])
    return readings


@remembered()
def _ranked_patients(scores: Scores) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    return [(scores.patients[ill], scores.patients[well], steps) for ill, well, steps in scores.rankings]


def suits_delong(scores: Scores) -> bool:
    return len(scores.values) == 1 and not scores.clustered


@remembered()
def placements(scores: Scores) -> np.ndarray:
    """Return the share of the other class that each case is ranked correctly against, with ties counting half."""
    positives, negatives, steps = scores.rankings[0]
    through, below, tied_too = steps.T.astype(int)
    sizes, placed = np.diff(through, prepend=0), np.empty(len(scores))
    placed[positives] = np.repeat((below + tied_too) / (2 * len(negatives)), sizes)
    passed = np.bincount(below, sizes, len(negatives) + 1) + np.bincount(tied_too, sizes, len(negatives) + 1)
    placed[negatives] = 1 - passed.cumsum()[:-1] / (2 * len(positives))
    return placed


def delong_error(scores: Scores, placed: np.ndarray) -> float:
    """Return the standard error of DeLong, DeLong and Clarke-Pearson (1988), from placements or their differences."""
    classes = [placed[places] for places in _classes(scores)]
    if min(map(len, classes)) < 2:
        return np.nan
    return float(np.sqrt(sum(each.var(ddof=1) / len(each) for each in classes)))


@remembered()
def _classes(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    return np.flatnonzero(scores.truth), np.flatnonzero(~scores.truth)


def area(scores: Scores, intervals: bool) -> Measure:
    """Return the AUC alone."""
    if not scores.has_both_classes:
        return Measure.undefined(ONE_CLASS)
    return _area(scores, read(scores, (1.0,), intervals and not suits_delong(scores)), intervals)


def _area(scores: Scores, reading: Reading, intervals: bool) -> Measure:
    by_repeat, draws = reading.by_repeat[:, -1, AREA], reading.draws[:, -1, AREA]
    if not intervals:
        return Measure(by_repeat)
    value = by_repeat.mean()
    if value in (0, 1):
        # Neither method gives such an interval any width. Every one of so many independent pairs went the same way.
        pairs = min(scores.patients_among(scores.truth), scores.patients_among(~scores.truth))
        reach = 1 - TAIL ** (1 / pairs)
        lower, upper = value - reach, value + reach
    elif suits_delong(scores):
        lower, upper = value + np.array([-Z, Z]) * delong_error(scores, placements(scores))
    else:
        lower, upper = area_limits(value, draws)
    return Measure(by_repeat, draws, (float(np.maximum(lower, 0)), float(np.minimum(upper, 1))))


@remembered()
def measures(scores: Scores, sensitivities: tuple[float, float], target: float, intervals: bool) -> dict[str, Measure]:
    """Return every metric that depends only on the order of the scores."""
    partial, specificity = area_name(sensitivities), specificity_name(target)
    names = ["auc", partial, f"{partial}_mcclish", specificity, f"{specificity}_achievable", "average_precision"]
    if not scores.has_both_classes:
        return dict.fromkeys(names, Measure.undefined(ONE_CLASS))
    most, least = 1 - sensitivities[0], 1 - sensitivities[1]
    # An area rests on the lowest cancers in its range, and where patients have several, those come in clumps.
    resting_on = (least, least if scores.clustered else most, 1 - target, 1.0)
    reading = read(scores, (least, most, 1 - target, 1.0), intervals, resting_on)

    def measure(by_repeat: np.ndarray, draws: np.ndarray, cautious: np.ndarray) -> Measure:
        lower, upper = percentile(np.stack([draws, cautious], axis=1))
        return Measure(by_repeat, draws, (lower.min(), upper[0]))

    strip = measure(*((each[:, 1, AREA] - each[:, 0, AREA]) / (most - least) for each in reading))
    chance = (most + least) / 2
    precision, drawn, _ = (each[:, 3, PRECISION_AREA] for each in reading)
    lower, upper = area_limits(precision.mean(), drawn)
    found = [
        _area(scores, reading, intervals),
        strip,
        strip.rescaled(2 * chance - 1, 2 * (1 - chance)),  # McClish (1989): chance is 0.5, and perfect is 1.
        measure(*(each[:, 2, SPECIFICITY] for each in reading)),
        measure(*(each[:, 2, ACHIEVABLE] for each in reading)),
        Measure(precision, drawn, (float(lower), float(upper))),
    ]
    return dict(zip(names, found, strict=True))


_LABELS = {
    "auc": ("AUC", "The chance that a positive case scores above a negative one. Chance is 0.5, and perfect is 1."),
    f"partial_auc_{NUMBER}": (
        "Partial AUC, sensitivity {}% and above",
        "The mean specificity over that range of sensitivity. Perfect is 1, and chance is near 0: 0.05 from 90% up.",
    ),
    f"partial_auc_{NUMBER}_{NUMBER}": (
        "Partial AUC, sensitivity {}% to {}%",
        "The mean specificity over that range of sensitivity. Perfect is 1.",
    ),
    f"specificity_at_{NUMBER}": (
        "Specificity at {}% sensitivity",
        "Read off the curve, between thresholds if need be, so no real threshold may give it.",
    ),
    f"specificity_at_{NUMBER}_achievable": (
        "Achievable specificity at {}% sensitivity",
        "The best of the real thresholds that reach this sensitivity.",
    ),
    "average_precision": ("Average precision", "The area under the precision–recall curve. Chance is the prevalence."),
}
METRICS = Metrics(lambda scores, asked: measures(scores, *asked), _LABELS)
