"""The result files."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biopsybench.evaluation.metrics import metrics, pairs
from biopsybench.evaluation.operating import decide
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.reader import birads
from biopsybench.evaluation.rule import HEADLINE, HIGH_SENSITIVITIES, PUBLISHED_SENSITIVITY, Rule
from biopsybench.evaluation.subgroups import MOST_GROUPS, sites
from biopsybench.evaluation.thresholds import Target

_COUNTS = ["tp", "fn", "tn", "fp"]


def files(
    panel: Panel,
    rule: Rule = HEADLINE,
    sensitivities: tuple[float, float] = HIGH_SENSITIVITIES,
    target: float = PUBLISHED_SENSITIVITY,
    downgrade: Sequence[str] | None = None,
    *,
    only: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Return the tables by file name, or `only` the one of that name."""
    tables = {
        "predictions.csv": lambda: predictions(panel, rule),
        "metrics.csv": lambda: metrics(panel, sensitivities, target),
        "pairs.csv": lambda: pairs(panel, sensitivities, target),
    }
    if panel.reader:
        counts = dict.fromkeys(_COUNTS, int if panel.repeats == 1 else float)
        tables["birads.csv"] = lambda: birads(panel, rule, downgrade).astype(counts)
    if "site" in panel.rows and 1 < panel.rows["site"].nunique() <= MOST_GROUPS:
        tables["sites.csv"] = lambda: sites(panel, rule).rename(columns={"group": "site"})
    return {name: make() for name, make in tables.items() if only in (None, name)}


def predictions(panel: Panel, rule: Rule = HEADLINE) -> pd.DataFrame:
    """Return every score with the threshold that it was held to.

    Where a lesion has several rows, `score` is their mean and `row_score` the row's own. Where folds were dealt only
    to choose thresholds, `fold` gives those.
    """
    parts = {model: _model_lines(panel, model, rule) for model in panel.models}
    if panel.reader:
        parts[panel.reader] = _reader_lines(panel, parts.get(panel.main))
    table = pd.concat([parts[name].assign(model=name) for name in panel.names], ignore_index=True)
    place = table["place"].to_numpy()
    table["row"], table["truth"] = panel.rows.index[place], panel.truth[panel.lesion_of_row[place]].astype(int)
    table["flagged"] = (table["score"] >= table["threshold"]).astype(int)
    columns = ["row", "model", "repeat", "fold", "truth", "score", "threshold", "flagged"]
    return table.reindex(columns=[*columns, *["row_score"] * panel.has_views])


def _model_lines(panel: Panel, model: str, rule: Rule) -> pd.DataFrame:
    lines, (cells, shape), own = panel.lines[model], panel.cells_of(model), panel.scores(model)
    made, source = decide(panel, model, rule), panel.source.iloc[lines]
    values = np.full(shape, np.nan)
    values[:, own.lesions] = own.values
    table = pd.DataFrame({"place": panel.row_of_line[lines], "score": values.ravel()[cells]})
    table["repeat"], table["fold"], table["row_score"] = (
        source[each].to_numpy() for each in ("repeat", "fold", "score")
    )
    if isinstance(made.threshold, Target):
        folds = panel.folds(model)
        table["threshold"] = np.take_along_axis(made.threshold.by_fold(), folds, axis=1).ravel()[cells]
        if not panel.cross_validated(model):
            table["fold"] = folds.ravel()[cells].astype(int) + 1
    else:
        table["threshold"] = float(made.threshold.value)
    return table[table["score"].notna()]


def _reader_lines(panel: Panel, main: pd.DataFrame | None) -> pd.DataFrame:
    """The reader has no folds of her own, so she is listed with the main model's, in each of its repeats."""
    assessment = panel.assessment
    codes = assessment.codes[panel.lesion_of_row]
    table = pd.DataFrame({"place": np.flatnonzero(codes >= 0), "score": assessment.ranks[codes[codes >= 0]]})
    table["threshold"] = assessment.rank(assessment.cutoff)
    if main is not None:
        table = table.merge(main[["place", "repeat", "fold"]], how="left")
    table[["repeat", "fold"]] = table.reindex(columns=["repeat", "fold"]).fillna(1).astype(int)
    return table.sort_values(["repeat", "place"])
