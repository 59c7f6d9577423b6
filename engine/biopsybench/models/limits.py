"""The size limit of models that compare every case with every other."""

from collections.abc import Callable

from biopsybench.tables.dataset import Dataset


def at_most_rows(limit: int) -> Callable[[Dataset], str | None]:
    def unsuitable(dataset: Dataset) -> str | None:
        if len(dataset.cells) <= limit:
            return None
        return (
            f"It compares every case with every other, so it takes at most {limit:,} rows, "
            f"and there are {len(dataset.cells):,}. Use logistic, forest or boosting, or a sample of the cases."
        )

    return unsuitable
