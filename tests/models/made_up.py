"""Seeded datasets with a planted signal, or with none."""

from functools import cache

import numpy as np
import pandas as pd

from biopsybench.imaging.features import describe_region
from biopsybench.imaging.synthetic import draw_region
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column, Schema

SHAPES, GRADES = ("round", "oval", "irregular"), ("low", "middling", "high")


def as_dataset(values, columns):
    cells = pd.DataFrame(values, index=pd.RangeIndex(1, len(values["outcome"]) + 1, name="row")).astype(str).fillna("")
    columns = (*columns, Column(name="outcome", role="outcome"))
    return Dataset(cells, Schema(name="made up", columns=columns, positive=("True",)))


@cache
def table(outcome="binary", signal=True, cases=400):
    """Return inputs of every kind, with gaps. `size` matters most, then `shape`; `age` and `grade` not at all."""
    rng = np.random.default_rng(0)
    size, shape = rng.normal(20, 5, cases).round(1), rng.choice(SHAPES, cases)
    inputs = pd.DataFrame(
        {"size": size, "age": rng.integers(30, 90, cases), "shape": shape, "grade": rng.choice(GRADES, cases)}
    )
    values = dict(inputs.mask(rng.random(inputs.shape) < 0.03).set_axis(range(1, cases + 1)))
    columns = [
        Column(name="size", role="input", kind="number"),
        Column(name="age", role="input", kind="number"),
        Column(name="shape", role="input", levels=SHAPES),
        Column(name="grade", role="input", kind="ordinal", levels=GRADES),
    ]
    risk = signal * (0.4 * (size - 20) + 2 * (shape == "irregular") - 0.7)
    if outcome == "binary":
        return as_dataset({**values, "outcome": risk + rng.logistic(size=cases) > 0}, columns)
    event, check_up = rng.exponential(2000 * np.exp(-risk * 0.7)), rng.uniform(500, 5000, cases)
    follow_up = {"outcome": event < check_up, "time": np.ceil(np.minimum(event, check_up))}
    return as_dataset(values | follow_up, [*columns, Column(name="time", role="time", kind="number", unit="days")])


def noise_table(cases, inputs, seed):
    values = {f"noise {place}": each for place, each in enumerate(np.random.default_rng(seed).random((inputs, cases)))}
    columns = [Column(name=name, role="input", kind="number") for name in values]
    return as_dataset({**values, "outcome": np.arange(cases) % 2 == 0}, columns)


@cache
def pictures(signal, cases=48):
    """Return drawn mammogram regions. Without the signal, the same regions have their outcomes shuffled."""
    rng, malignant = np.random.default_rng(0), np.arange(cases) % 4 < 2
    if not signal:
        drawn = pictures(True)
        return Dataset(drawn.cells.assign(outcome=rng.permutation(malignant).astype(str)), drawn.schema)
    described = [describe_region(draw_region(rng, each, True).clip(0, 1).astype(np.float32)) for each in malignant]
    measured, images = (pd.DataFrame(part).to_dict("list") for part in zip(*described, strict=True))
    columns = [Column(name=name, role="input", kind="number") for name in measured]
    columns += [Column(name=name, role="image") for name in images]
    return as_dataset({**measured, **images, "outcome": malignant}, columns)
