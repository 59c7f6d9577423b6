"""Small datasets for the tests of studies."""

import numpy as np
import pandas as pd

from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column, Schema


def made_dataset(truth, roles=None, **columns):
    """Numbers become inputs, unless `roles` says otherwise."""
    cells = pd.DataFrame({**columns, "outcome": np.asarray(truth, int)})
    described = [
        Column(
            name=name,
            role=(roles or {}).get(name, "input"),
            kind="number" if values.dtype.kind in "fi" and name not in (roles or {}) else "nominal",
        )
        for name, values in cells.items()
        if name != "outcome"
    ]
    cells = cells.astype(object).where(cells.notna(), "").astype(str)
    cells.index = pd.RangeIndex(1, len(cells) + 1, name="row")
    return Dataset(
        cells, Schema(name="made", columns=(*described, Column(name="outcome", role="outcome")), positive=("1",))
    )


def signal(rows=120, seed=0, **more):
    rng = np.random.default_rng(seed)
    truth = np.arange(rows) % 2
    return made_dataset(truth, strong=rng.normal(2.0 * truth), noise=rng.normal(size=rows), **more)
