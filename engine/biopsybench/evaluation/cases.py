"""From a count back to the cases that make it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.decisions import Cells, Decisions, by_group
from biopsybench.evaluation.operating import decide
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.reader import reading_of
from biopsybench.evaluation.rule import HEADLINE, Rule
from biopsybench.evaluation.subgroups import lesion_groups


def cases(
    panel: Panel,
    rule: Rule = HEADLINE,
    model: str | None = None,
    cell: str | None = None,
    *,
    category: str | None = None,
    reading: str = "within",
    downgrade: Sequence[str] | None = None,
    reader_flagged: bool | None = None,
    groups: pd.Series | None = None,
    group: str | None = None,
) -> pd.DataFrame:
    """Return the rows behind a cell ("tp", "fn", "tn" or "fp") of the decisions, a reading or a subgroup.

    `share` is the share of repeats in which the lesion fell in that cell. Over lesions it adds up to the count.
    """
    if cell not in (None, *Cells._fields):
        raise InputError(f"There is no cell '{cell}'. Choose among: {', '.join(Cells._fields)}.")
    made, cells = reading_of(panel, model or panel.main, rule, reading, category, downgrade)
    chosen = getattr(cells, cell) if cell else np.sum(cells, axis=0)
    if reader_flagged is not None:
        chosen = chosen * by_group(panel.assessment.flagged == reader_flagged)
    share = made.by_lesion(chosen)
    if groups is not None:
        names, codes = lesion_groups(panel, groups)
        if group not in names:
            raise InputError(f"There is no group '{group}'. Choose among: {', '.join(names)}.")
        share = share * (codes[made.scores.lesions] == names.index(str(group)))
    kept = np.flatnonzero(share > 0)
    columns = {
        "score": made.scores.values[:, kept].mean(axis=0),
        "threshold": made.thresholds_by_lesion()[:, kept].mean(axis=0),
        "flagged": made.by_lesion(cells.tp + cells.fp)[kept],
        "share": share[kept],
    }
    return _by_row(panel, made.scores.lesions[kept], columns)


def disagreements(panel: Panel, a: str, b: str, rule: Rule = HEADLINE) -> pd.DataFrame:
    """Return the rows that one of two flags and the other clears.

    With repeats, `share` is how much more often the one flags it, and it is listed from one half up.
    """
    first, second = decide(panel, a, rule), decide(panel, b, rule)
    lesions = panel.scores(a, b, assessed=True).lesions
    (score_a, flagged_a), (score_b, flagged_b) = _opinions(first, lesions), _opinions(second, lesions)
    gap = flagged_a - flagged_b
    kept = np.flatnonzero(np.abs(gap) >= 0.5 - 1e-9)
    by_a, names = gap[kept] > 0, pd.array([b, a], "str")
    columns = {
        "score_a": score_a[kept],
        "score_b": score_b[kept],
        "flagged_by": names[by_a.astype(int)],
        "right": names[(by_a == panel.truth[lesions[kept]]).astype(int)],
        "share": np.abs(gap[kept]),
    }
    return _by_row(panel, lesions[kept], columns)


def _opinions(made: Decisions, lesions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = made.scores.lesions.searchsorted(lesions)
    return made.scores.values.mean(axis=0)[places], made.flagged()[places]


def _by_row(panel: Panel, lesions: np.ndarray, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    known: dict[str, object] = {"lesion": lesions + 1}
    outcomes = [panel.words.negative, panel.words.positive]
    known["outcome"] = pd.Categorical.from_codes(panel.truth[lesions].astype(int), outcomes)
    if panel.reader:
        known["assessment"] = pd.Categorical.from_codes(panel.assessment.codes[lesions], panel.categories, ordered=True)
    place = np.full(len(panel.truth), -1)
    place[lesions] = np.arange(len(lesions))
    place = place[panel.lesion_of_row]
    return pd.DataFrame(known | columns).iloc[place[place >= 0]].set_axis(panel.rows.index[place >= 0])
