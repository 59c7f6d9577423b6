"""Each model at its threshold."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from biopsybench.evaluation import kernels
from biopsybench.evaluation.decisions import Cells, Decisions
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.rule import HEADLINE, SENSITIVITY_WITHOUT_READER, Rule
from biopsybench.evaluation.thresholds import Stated, Target


def decide(panel: Panel, name: str, rule: Rule, among: tuple[str, ...] | None = None) -> Decisions:
    """Return a model's decisions on the assessed lesions, grouped by category.

    `among` names the categories on which to choose the threshold. The reader keeps her own cut-off under any rule.
    """
    if name == panel.reader:
        return _latest(panel, name)(panel.assessment.rank(panel.assessment.cutoff), None, None)
    stated = rule.threshold_for(name)
    if stated is not None:
        return _latest(panel, name)(stated, None, None)
    return _latest(panel, name)(None, rule.sensitivity, among)


@remembered(None)
def _latest(panel: Panel, name: str) -> Callable[..., Decisions]:
    """Keep a model's last few decisions and no more, since each holds its draws and a slider makes many."""
    return lru_cache(3)(partial(_decide, panel, name))


def _decide(
    panel: Panel, name: str, stated: float | None, sensitivity: float | None, among: tuple[str, ...] | None
) -> Decisions:
    scores = panel.scores(name, assessed=True)
    groups = panel.assessment.codes[scores.lesions] if panel.reader else np.zeros(len(scores), np.int8)
    group_count = max(len(panel.categories), 1)
    if stated is not None:
        return Decisions(Stated(scores, stated), groups, group_count)
    cancers = scores.truth if among is None else scores.truth & np.isin(panel.categories, among)[groups]
    folds = panel.folds(name).take(scores.lesions, axis=1), int(panel.folds(name).max()) + 1
    if sensitivity is None and panel.reader:
        missed = scores.truth & ~panel.assessment.flagged[groups]
        target = Target(scores, *folds, cancers, np.count_nonzero(missed) / max(scores.positives, 1), missed)
    else:
        target = Target(scores, *folds, cancers, 1 - (sensitivity or SENSITIVITY_WITHOUT_READER))
    return Decisions(target, groups, group_count)


def threshold(panel: Panel, rule: Rule = HEADLINE, model: str | None = None) -> float:
    """Return the threshold that the rule gives on all the held-out scores: the one to use on new cases."""
    made = decide(panel, model or panel.main, rule)
    if isinstance(made.threshold, Stated):
        return made.threshold.value
    cancers = made.scores.values[:, made.scores.truth]
    if not cancers.size:
        return np.nan
    allowed = min(int(made.threshold.misses * cancers.shape[1] + kernels.SLACK), cancers.shape[1] - 1)
    return float(np.median(np.partition(cancers, allowed, axis=1)[:, allowed]))


def consequences(made: Decisions, cells: Cells, intervals: bool) -> tuple[Estimate, Estimate, Estimate]:
    """Return the negatives spared, the positives missed, and the share of positives among all who were spared."""
    spared, missed = made.rate("specificity", cells, intervals), made.rate("missed", cells, intervals)
    return spared.times(spared.n, "spared"), missed.times(missed.n), made.rate("risk", cells, intervals)


def rates(made: Decisions, cells: Cells, intervals: bool, *names: str) -> dict[str, float]:
    """Return the columns of some rates, by default sensitivity and specificity."""
    estimates = (made.rate(name, cells, intervals) for name in names or ("sensitivity", "specificity"))
    return {column: value for each in estimates for column, value in each.columns().items()}


def decisions(panel: Panel, rule: Rule = HEADLINE, *, intervals: bool = True) -> pd.DataFrame:
    """Return a row for each model and for the reader: the two-by-two table, and what follows from it."""
    rows, cells = [], Cells.of()
    for name in panel.names:
        made = decide(panel, name, rule)
        typical = np.nan if name == panel.reader else np.median(made.threshold.by_fold())
        row = {"model": name, "threshold": typical, **made.counts(cells)}
        row |= rates(made, cells, intervals, "sensitivity", "specificity", "ppv", "npv")
        for estimate in consequences(made, cells, intervals):
            row |= estimate.columns()
        rows.append(row)
    return pd.DataFrame(rows)
