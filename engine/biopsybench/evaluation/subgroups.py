"""Results within groups of cases, each model keeping the threshold that it has on all of them."""

from itertools import pairwise

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation import roc
from biopsybench.evaluation.decisions import Cells, Decisions, by_group
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.operating import decide, rates
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.rule import HEADLINE, Rule
from biopsybench.evaluation.scores import Scores

MOST_GROUPS = 50
MOST_UNBANDED = 10
FEW_CASES = 30
MISSING = "(missing)"


def subgroups(panel: Panel, groups: pd.Series, rule: Rule = HEADLINE, *, intervals: bool = True) -> pd.DataFrame:
    """Return counts, AUC, sensitivity and specificity for each value of `groups`, a column indexed by row."""
    names, codes = lesion_groups(panel, groups)
    found = {model: _rows(decide(panel, model, rule), codes.tobytes(), len(names), intervals) for model in panel.names}
    return pd.DataFrame(
        {"group": name, "model": model, **rows[code], "note": _note(panel, rows[code])}
        for code, name in enumerate(names)
        for model, rows in found.items()
        if rows[code]["n"]
    )


def sites(panel: Panel, rule: Rule = HEADLINE, *, intervals: bool = True) -> pd.DataFrame:
    if "site" not in panel.rows:
        raise InputError("These cases have no site. Give a column that role.")
    return subgroups(panel, panel.rows["site"], rule, intervals=intervals)


def lesion_groups(panel: Panel, groups: pd.Series) -> tuple[list[str], np.ndarray]:
    """Return the groups' names, and each lesion's place among them. A lesion goes by its first row with a value."""
    values = groups.reindex(panel.rows.index)
    if panel.has_views:
        values = values.groupby(panel.lesion_of_row).first()
    if pd.api.types.is_datetime64_any_dtype(values):
        values = values.dt.year
    elif pd.api.types.is_numeric_dtype(values) and values.nunique() > MOST_UNBANDED:
        values = _bands(values)
    codes, levels = pd.factorize(values, sort=True)
    if len(levels) > MOST_GROUPS:
        raise InputError(
            f"This column has {len(levels):,} different values, and at most {MOST_GROUPS} groups can be shown. "
            "Choose a column with fewer."
        )
    names = [f"{level:.10g}" if isinstance(level, float) else str(level) for level in levels]
    return [*names, MISSING], np.where(codes < 0, len(names), codes).astype(np.int8)


def _bands(values: pd.Series) -> pd.Series:
    """Cut numbers near their quartiles, at round values."""
    edges = values.quantile([0.25, 0.5, 0.75]).to_numpy(float)
    spread = edges[2] - edges[0] or values.max() - values.min()
    edges = np.unique(edges.round(1 - int(np.floor(np.log10(spread)))))
    if (first_above := values[values > values.min()].min()) > edges[0]:
        edges = np.unique(edges.clip(min=first_above))
    ends = [f"{edge:.10g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(ends)]
    return pd.cut(
        values, [-np.inf, *edges, np.inf], right=False, labels=[f"under {ends[0]}", *between, f"{ends[-1]} or over"]
    )


@remembered(4)
def _rows(whole: Decisions, codes: bytes, count: int, intervals: bool) -> list[dict[str, float]]:
    made, rows = Decisions(whole.threshold, np.frombuffer(codes, np.int8)[whole.scores.lesions], count), []
    for code, area in enumerate(_areas(made.scores, codes, count, intervals)):
        cells = Cells.of(among=by_group(np.arange(count) == code))
        rows.append(made.counts(cells) | area.columns() | rates(made, cells, intervals))
    return rows


@remembered(4)
def _areas(scores: Scores, codes: bytes, count: int, intervals: bool) -> list[Estimate]:
    groups = np.frombuffer(codes, np.int8)[scores.lesions]
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups, minlength=count).cumsum()[:-1])
    measures = [roc.area(scores.take(places).apart(), intervals) for places in members]
    return [Estimate("auc", each.value, *each.limits) for each in measures]


def _note(panel: Panel, counts: dict[str, float]) -> str:
    words = panel.words
    ill, well = round(counts["tp"] + counts["fn"]), round(counts["tn"] + counts["fp"])
    if not ill:
        return f"No {words.positive} {words.units}, so sensitivity and AUC are undefined."
    if not well:
        return f"No {words.negative} {words.units}, so specificity and AUC are undefined."
    if min(ill, well) < FEW_CASES:
        return f"Few {words.positive if ill < well else words.negative} {words.units}, so the AUC's interval is rough."
    return ""
