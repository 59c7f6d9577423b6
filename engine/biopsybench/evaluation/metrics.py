"""The tables of metrics and of paired differences."""

from itertools import combinations

import numpy as np
import pandas as pd

from biopsybench.evaluation import probabilities, roc
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import Z, bootstrap_p, holm, normal_p, percentile
from biopsybench.evaluation.labels import is_interpolated
from biopsybench.evaluation.measure import Measure
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.registry import Asked, registered_metrics
from biopsybench.evaluation.rule import HIGH_SENSITIVITIES, PUBLISHED_SENSITIVITY, check_range, check_share
from biopsybench.evaluation.scores import Scores

_PAIR_COLUMNS = ["model_a", "model_b", "metric", "difference", "lower", "upper", "p_value", "n"]
_BETWEEN_CATEGORIES = "Interpolated between the categories, so not a point at which the reader works."


def metrics(
    panel: Panel,
    sensitivities: tuple[float, float] = HIGH_SENSITIVITIES,
    target: float = PUBLISHED_SENSITIVITY,
    *,
    intervals: bool = True,
    assessed: bool = False,
) -> pd.DataFrame:
    """Return each model's metrics on its own cases, or if `assessed`, on those that the reader assessed."""
    rows = []
    for name in panel.names:
        scores = panel.scores(name, assessed=assessed)
        for metric, measure in _measures(panel, scores, sensitivities, target, intervals).items():
            values, interpolated = measure.by_repeat, name == panel.reader and is_interpolated(metric)
            spread = (values.min(), values.max(), values.std(ddof=1)) if len(values) > 1 else (np.nan,) * 3
            note = measure.note or (_BETWEEN_CATEGORIES if interpolated else "")
            rows.append((name, metric, measure.value, *measure.limits, len(scores), *spread, interpolated, note))
    spread_columns = ["repeat_min", "repeat_max", "repeat_sd"]
    columns = ["model", "metric", "value", "lower", "upper", "n", *spread_columns, "interpolated", "note"]
    return pd.DataFrame(rows, columns=columns)


def auc(panel: Panel, model: str) -> Estimate:
    """Return one model's AUC as `metrics` gives it, without waiting for the other models and metrics."""
    scores = panel.scores(model)
    found = roc.area(scores, intervals=True)
    return Estimate("auc", found.value, *found.limits, len(scores), found.note)


def pairs(
    panel: Panel,
    sensitivities: tuple[float, float] = HIGH_SENSITIVITIES,
    target: float = PUBLISHED_SENSITIVITY,
    *,
    intervals: bool = True,
) -> pd.DataFrame:
    """Return every pair's differences on its shared cases. Holm's adjustment runs within each metric."""
    rows = []
    for a, b in combinations(panel.names, 2):
        first, second = panel.scores(a, b), panel.scores(b, a)
        ours, theirs = (_measures(panel, each, sensitivities, target, intervals) for each in (first, second))
        delong = first.has_both_classes and roc.suits_delong(first) and roc.suits_delong(second)
        # Whether a slope or an intercept is the better one does not follow from which is the larger.
        for metric in (each for each in ours if each in theirs and not each.startswith("calibration")):
            difference, test = ours[metric].value - theirs[metric].value, (np.nan, np.nan, np.nan)
            if intervals and metric == "auc" and delong:
                error = roc.delong_error(first, roc.placements(first) - roc.placements(second))
                test = (max(difference - Z * error, -1), min(difference + Z * error, 1), normal_p(difference, error))
            elif intervals:
                draws = ours[metric].draws - theirs[metric].draws
                if metric.startswith("net_benefit"):
                    draws = draws + probabilities.unseen_disagreements(first)[: len(draws)]
                lower, upper = percentile(draws)
                test = (float(lower), float(upper), bootstrap_p(difference, draws))
            rows.append((a, b, metric, difference, *test, len(first)))
    table = pd.DataFrame(rows, columns=_PAIR_COLUMNS)
    table.insert(7, "p_adjusted", table.groupby("metric")["p_value"].transform(holm))
    return table


def _measures(
    panel: Panel, scores: Scores, sensitivities: tuple[float, float], target: float, intervals: bool
) -> dict[str, Measure]:
    low, high = sensitivities
    check_range(low, high)
    check_share(target, "The target sensitivity")
    found: dict[str, Measure] = {}
    for metrics in registered_metrics():
        if scores.name in panel.probabilities or not metrics.needs_probabilities:
            found |= metrics.measure(scores, Asked((low, high), target, intervals))
    return found
