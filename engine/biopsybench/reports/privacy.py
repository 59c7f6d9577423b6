"""What a report leaves out, because somebody who knows a patient could learn her outcome from it."""

import pandas as pd

from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import FEWEST_NAMED
from biopsybench.tables.schema import Column

SMALL_GROUPS = f"Groups of fewer than {FEWEST_NAMED} are left out."


def rare_levels(dataset: Dataset, column: Column) -> list[str]:
    """Return the unordered categories, such as a surgeon or a town, that only a few patients have."""
    if column.kind != "nominal":
        return []
    patients = pd.Series(dataset.patients, dataset.cells.index).groupby(dataset.values(column), observed=False)
    return [str(level) for level, count in patients.nunique().items() if count < FEWEST_NAMED]


def large_groups(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Return the rows with a large enough `n`, and what to add to the caption."""
    large = table["n"] >= FEWEST_NAMED
    return table[large], "" if large.all() else f" {SMALL_GROUPS}"
