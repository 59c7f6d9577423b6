"""Scores that were not trained here, as a finished study that everything else can read."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.studies.results import StudyResult, collect
from biopsybench.studies.units import Unit, UnitResult
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column

OUTSIDE = "outside"


def models_among(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """Leave out the assessment, which is in every comparison already, as the reader."""
    return [name for name in names if name not in [column.name for column in dataset.with_role("assessment")]]


def scores_as_study(
    dataset: Dataset, names: Sequence[str], thresholds: Mapping[str, float] | None = None, seed: int = 0
) -> StudyResult:
    """Return a study whose models are these columns of the dataset. An empty cell is a case without a score."""
    columns = {column.name: column for column in dataset.schema.columns}
    if unknown := [name for name in names if name not in columns]:
        raise InputError(f"There is no column '{unknown[0]}'. The columns are: {', '.join(columns)}.")
    scores = pd.DataFrame({name: _scores(dataset, columns[name]) for name in models_among(dataset, names)})
    return given_scores(dataset, scores, thresholds, seed)


def given_scores(
    dataset: Dataset, scores: pd.DataFrame, thresholds: Mapping[str, float] | None = None, seed: int = 0
) -> StudyResult:
    """Return a study of a table with a column per model, indexed by the dataset's rows."""
    units = []
    for label, column in scores.items():
        known = column.dropna()
        if known.empty:
            raise InputError(f"'{label}' holds no score for any of these cases. Choose a column of numbers.")
        unit = Unit(model=str(label), repeat=1, fold=1)
        units.append(UnitResult(unit=unit, rows=known.index.tolist(), columns={"score": known.tolist()}))
    choices = tuple(
        ModelChoice(name=OUTSIDE, label=label, threshold=(thresholds or {}).get(label)) for label in map(str, scores)
    )
    return collect(dataset, Study(models=choices, split=SplitPlan(kind="outside"), seed=seed), units)


def _scores(dataset: Dataset, column: Column) -> pd.Series:
    if column.role == "outcome":
        raise InputError(f"'{column.name}' is the outcome, so it cannot also be a score. Choose another column.")
    values = dataset.values(column)
    if column.kind == "number":
        return values.where(np.isfinite(values))
    numbers = pd.to_numeric(values.astype(object), errors="coerce").astype(float)
    words = values[values.notna() & numbers.isna()]
    if words.empty:
        return numbers
    if column.kind == "ordinal":
        return (values.cat.codes + 1.0).where(values.notna())
    raise InputError(
        f"Row {words.index[0]} gives {column.name} as '{words.iloc[0]}'. A score is a number, or is left blank."
    )
