"""What a report leaves out, because somebody who knows a patient could learn her outcome from it."""

from typing import TYPE_CHECKING

import pandas as pd

from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import FEWEST_NAMED
from biopsybench.tables.schema import Column

if TYPE_CHECKING:
    from biopsybench.frozen.shift import Shift

RARE = "rare category"


def rare_levels(dataset: Dataset, column: Column) -> list[str]:
    """Return the unordered categories, such as a surgeon or a town, that only a few patients have."""
    if column.kind != "nominal":
        return []
    patients = pd.Series(dataset.patients, dataset.cells.index).groupby(dataset.values(column), observed=False)
    return [str(level) for level, count in patients.nunique().items() if count < FEWEST_NAMED]


def without_rare_levels(shift: "Shift", dataset: Dataset) -> "Shift":
    """The new cases may have the model's input under another name."""
    columns = [each for each in dataset.schema.columns if each.name == shift.input] or dataset.schema.columns
    rare = {level.casefold() for column in columns for level in rare_levels(dataset, column)}
    return shift.model_copy(update={"level": RARE}) if shift.level and shift.level.casefold() in rare else shift


def large_groups(table: pd.DataFrame, by: str, groups: pd.Series, dataset: Dataset) -> tuple[pd.DataFrame, str]:
    """Return the lines about enough patients, and what to add to the caption. `groups` gives each scored row's."""
    patients = dataset.cases["patient"].loc[groups.index].groupby(groups).nunique()
    large = (table["n"] >= FEWEST_NAMED) & table[by].isin(patients.index[patients >= FEWEST_NAMED])
    return table[large], "" if large.all() else f" Groups of fewer than {FEWEST_NAMED} patients are left out."
