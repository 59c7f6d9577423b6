"""ROC and precision-recall curves, as tables with a row for each point."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import percentile, ratio, share
from biopsybench.evaluation.kernels import SPECIFICITY
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.roc import prevalence_draws, read
from biopsybench.evaluation.scores import Scores

# Shares of cancers missed, closest together where a clinic would work.
_BAND = tuple(np.r_[0:40, 40:400:8] / 400)
_MEAN_CURVE = tuple(np.r_[0:200, 200:2001:10] / 2000)
MOST_POINTS = 1000


def stacked(parts: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Join the models' tables. With no model at all, the table still has its columns."""
    return pd.concat(parts, ignore_index=True)[list(columns)] if parts else pd.DataFrame(columns=list(columns))


def with_limits(name: str) -> tuple[str, str, str]:
    return name, f"{name}_lower", f"{name}_upper"


def roc(panel: Panel, models: Sequence[str] | None = None, *, assessed: bool = True) -> pd.DataFrame:
    """Return each model's curve by falling sensitivity. Several repeats give their mean curve, without thresholds."""
    parts = [_roc(scores) for scores in _drawable(panel, models, assessed)]
    return stacked(parts, ["model", "sensitivity", "specificity", "threshold"])


@remembered()
def _roc(scores: Scores) -> pd.DataFrame:
    if len(scores.values) > 1:
        sensitivity = np.r_[1, 1 - np.array(_MEAN_CURVE)]
        specificity = np.r_[0, read(scores, _MEAN_CURVE, False).by_repeat[:, :, SPECIFICITY].mean(axis=0)]
        thresholds = np.full(len(sensitivity), np.nan)
    else:
        ill, well = (scores.values[0, places] for places in scores.rankings[0][:2])
        thresholds = np.unique(scores.values)
        if len(thresholds) > MOST_POINTS:
            parts = (ill[: len(ill) // 10 + 1], ill, well)
            kept = [each[np.linspace(0, len(each) - 1, MOST_POINTS // 3).astype(int)] for each in parts]
            thresholds = np.unique(np.concatenate(kept))
        thresholds = np.append(thresholds, np.inf)
        sensitivity, specificity = (
            1 - ill.searchsorted(thresholds) / len(ill),
            well.searchsorted(thresholds) / len(well),
        )
    points = {"sensitivity": sensitivity, "specificity": specificity, "threshold": thresholds}
    return pd.DataFrame({"model": scores.name, **points})


def roc_band(panel: Panel, models: Sequence[str] | None = None, *, assessed: bool = True) -> pd.DataFrame:
    """Return the interval for specificity at each of a row of sensitivities. It holds point by point."""
    parts = [_bands(scores, True) for scores in _drawable(panel, models, assessed)]
    return stacked(parts, ["model", "sensitivity", *with_limits("specificity")])


def precision_recall(
    panel: Panel, models: Sequence[str] | None = None, *, assessed: bool = True, intervals: bool = True
) -> pd.DataFrame:
    """Return the PPV at each sensitivity. It is read off the ROC curve, where interpolating is sound."""
    parts = [_bands(scores, intervals) for scores in _drawable(panel, models, assessed)]
    return stacked(parts, ["model", "sensitivity", *with_limits("ppv")])


@remembered()
def _bands(scores: Scores, intervals: bool) -> pd.DataFrame:
    sensitivity = 1 - np.array(_BAND)
    by_repeat, draws, cautious = (each[:, :, SPECIFICITY] for each in read(scores, _BAND, intervals))
    specificity, prevalences = by_repeat.mean(axis=0), prevalence_draws(scores)[: len(draws), None]
    columns = [
        *(specificity, percentile(cautious)[0], percentile(draws)[1]),
        _ppv(sensitivity, specificity, scores.positives / len(scores)),
        percentile(_ppv(sensitivity, cautious, prevalences))[0],
        percentile(_ppv(sensitivity, draws, prevalences))[1],
    ]
    named = dict(zip([*with_limits("specificity"), *with_limits("ppv")], columns, strict=True))
    return pd.DataFrame({"model": scores.name, "sensitivity": sensitivity, **named})


def _ppv(sensitivity: np.ndarray, specificity: np.ndarray, prevalence: np.ndarray | float) -> np.ndarray:
    found = sensitivity * prevalence
    return ratio(found, found + (1 - specificity) * (1 - prevalence))


def prevalence(panel: Panel, *, assessed: bool = True) -> Estimate:
    lesions = panel.scores(panel.reader).lesions if assessed and panel.reader else np.arange(len(panel.truth))
    found = share(panel.truth[lesions], np.ones(len(lesions)), panel.draws.owner[lesions])
    return Estimate("prevalence", *found, len(lesions))


def _drawable(panel: Panel, models: Sequence[str] | None, assessed: bool) -> Iterator[Scores]:
    """The reader has points and no curve."""
    for model in panel.models if models is None else models:
        scores = panel.scores(model, assessed=assessed)
        if model != panel.reader and scores.has_both_classes:
            yield scores
