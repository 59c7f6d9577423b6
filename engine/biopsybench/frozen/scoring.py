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


def score_table(model: FrozenModel, inputs: pd.DataFrame) -> pd.DataFrame:
    """Return a line for each row: its scores, the decision, and how many inputs are missing or beyond training."""
    scores = checked_scores(model, inputs)
    table = scores[["score", *scores.columns.drop("score")]]
    if model.card.threshold is not None:
        table = table.assign(flagged=(scores["score"] >= model.card.threshold).astype(int))
    outside = sum(each.outside(inputs[each.name]).astype(int) for each in model.card.profiles)
    return table.assign(inputs_missing=inputs.isna().sum(axis=1), inputs_outside=outside).reset_index(names="row")
