"""The bundled example datasets."""

import pandas as pd

from biopsybench.paths import DATA
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column, Schema, Words

_MAMMOGRAPHIC = {
    "BI-RADS": Column(name="BI-RADS", role="assessment", kind="ordinal", levels=("2", "3", "4", "5")),
    "shape": Column(name="shape", role="input", levels=("round", "oval", "lobular", "irregular")),
    "margin": Column(
        name="margin", role="input", levels=("circumscribed", "microlobulated", "obscured", "ill-defined", "spiculated")
    ),
    "density": Column(name="density", role="input", kind="ordinal", levels=("high", "equal", "low", "fat-containing")),
    "sample code number": Column(name="sample code number", role="patient"),
}


def example_names() -> list[str]:
    return ["mammographic", "wisconsin_graded", "wdbc"]


def load_example(name: str) -> Dataset:
    cells = pd.read_csv(DATA / "examples" / f"{name}.csv", dtype=str, keep_default_na=False)
    cells.index = pd.RangeIndex(1, len(cells) + 1, name="row")
    *inputs, outcome = cells.columns
    columns = [_MAMMOGRAPHIC.get(each, Column(name=each, role="input", kind="number")) for each in inputs]
    columns.append(Column(name=outcome, role="outcome"))
    words = Words() if name == "mammographic" else Words(reader="cytologist")
    return Dataset(cells, Schema(name=name, columns=tuple(columns), positive=("malignant",), words=words))
