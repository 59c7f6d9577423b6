"""A frozen model's scores for a table."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.frozen.model import FrozenModel
from biopsybench.tables.findings import rows_text


def checked_scores(model: FrozenModel, inputs: pd.DataFrame) -> pd.DataFrame:
    scores = pd.DataFrame(model.score_columns(inputs), index=inputs.index, dtype=float)
    if (rows := scores.index[~np.isfinite(scores["score"])]).size:
        raise InputError(f"The model can give no score to {rows_text(rows)}. Check the inputs for extreme values.")
    return scores


def score_table(model: FrozenModel, inputs: pd.DataFrame, lines: np.ndarray | None = None) -> pd.DataFrame:
    """Return a line for each row: its scores, the decision, and how many inputs are missing or beyond training.

    Given the table's `lines`, each line that was skipped stays as an empty one, so that the scores can be pasted
    beside the sheet without moving to the wrong patients.
    """
    scores = checked_scores(model, inputs)
    table = scores[["score", *scores.columns.drop("score")]]
    if model.card.threshold is not None:
        table = table.assign(flagged=(scores["score"] >= model.card.threshold).astype(int))
    outside = sum(each.outside(inputs[each.name]).astype(int) for each in model.card.profiles)
    table = table.assign(inputs_missing=inputs.isna().sum(axis=1), inputs_outside=outside).reset_index(names="row")
    if lines is None or lines[-1] == len(table):
        return table
    counts = dict.fromkeys(table.select_dtypes("integer"), "Int64")
    return table.astype(counts).set_axis(lines).reindex(range(1, lines[-1] + 1))
