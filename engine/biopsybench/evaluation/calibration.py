"""How the scores are spread, and whether they mean what they say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.curves import stacked, with_limits
from biopsybench.evaluation.intervals import share
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.scores import Scores

MOST_BINS = 10
FEWEST_IN_BIN = 20
MOST_BARS = 200


def calibration(panel: Panel, models: Sequence[str] | None = None, *, intervals: bool = True) -> pd.DataFrame:
    """Return predicted and observed risk in bins of about equal count, for the scores that are probabilities."""
    chosen = [model for model in (panel.models if models is None else models) if model in panel.probabilities]
    parts = [_calibration(panel.scores(model), intervals) for model in chosen]
    return stacked(parts, ["model", "predicted", *with_limits("observed"), "n", "lowest", "highest"])


@remembered()
def _calibration(scores: Scores, intervals: bool) -> pd.DataFrame:
    repeats, ordered = len(scores.values), np.sort(scores.values, axis=None)
    cancers = np.sort(scores.values[:, scores.truth], axis=None)
    rows = []
    for risks in np.split(ordered, _cuts(ordered, max(1, min(MOST_BINS, len(scores) // FEWEST_IN_BIN)))):
        lowest, highest, limits = risks[0], risks[-1], [np.nan, np.nan]
        observed = (cancers.searchsorted(highest, "right") - cancers.searchsorted(lowest)) / len(risks)
        if intervals:
            inside = ((scores.values >= lowest) & (scores.values <= highest)).mean(axis=0)
            _, *limits = share(inside * scores.truth, inside, scores.patients)
        rows.append((scores.name, risks.mean(), observed, *limits, len(risks) / repeats, lowest, highest))
    return pd.DataFrame(rows, columns=["model", "predicted", *with_limits("observed"), "n", "lowest", "highest"])


def _cuts(ordered: np.ndarray, bins: int) -> list[int]:
    """Cut sorted scores into bins that never part equal scores, and are never under half their due size."""
    cuts, size = [0], len(ordered) / bins
    for due in range(1, bins):
        cut = int(ordered.searchsorted(ordered[round(due * size) - 1], "right"))
        if min(cut - cuts[-1], len(ordered) - cut) >= size / 2:
            cuts.append(cut)
    return cuts[1:]


def risk_distribution(panel: Panel, models: Sequence[str] | None = None, bins: int = 20) -> pd.DataFrame:
    """Return a histogram of each model's scores for each outcome. `share` is of that outcome's lesions."""
    if not 1 <= bins <= MOST_BARS:
        raise InputError(f"A histogram takes 1 to {MOST_BARS} bins, not {bins}.")
    outcomes = panel.words.negative, panel.words.positive
    parts = [
        _histograms(panel.scores(model), bins, model in panel.probabilities, outcomes)
        for model in (panel.models if models is None else models)
    ]
    return stacked(parts, ["model", "outcome", "truth", "left", "right", "count", "share"])


@remembered()
def _histograms(scores: Scores, bins: int, is_probability: bool, outcomes: tuple[str, str]) -> pd.DataFrame:
    edges = np.arange(bins + 1) / bins if is_probability else np.histogram_bin_edges(scores.values, bins)
    parts = []
    for truth, outcome in enumerate(outcomes):
        count = np.histogram(scores.values[:, scores.truth == truth], edges)[0] / len(scores.values)
        bars = {"left": edges[:-1], "right": edges[1:], "count": count, "share": count / max(count.sum(), 1)}
        parts.append(pd.DataFrame({"model": scores.name, "outcome": outcome, "truth": truth, **bars}))
    return pd.concat(parts)
