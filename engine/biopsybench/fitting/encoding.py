"""From a table of numbers and words to the matrix that a model computes on, learned from training rows alone."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from biopsybench.errors import InputError
from biopsybench.tables.schema import Kind


class Input(BaseModel, frozen=True):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    fill: tuple[float, ...]
    """What stands in for a missing value: the median, or each level's share where nominal."""


class Feature(NamedTuple):
    """One column of the matrix: an input, or the indicator of one of its levels."""

    input: Input
    level: str | None

    @property
    def name(self) -> str:
        return self.input.name if self.level is None else f"{self.input.name} is {self.level}"


class Encoding(BaseModel, frozen=True):
    """Matches columns and levels by name, so their order in a later file does not matter."""

    inputs: tuple[Input, ...]
    named: bool

    @classmethod
    def learn(cls, X: Any) -> Self:
        named = isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)
        table = X if named else _unnamed(X)
        if table.shape[1] == 0:
            raise InputError("There are no inputs to learn from. Give at least one column the role of input.")
        if table.columns.has_duplicates:
            raise InputError("Two inputs have the same name. Rename one of them.")
        return cls(inputs=tuple(_learn_input(name, table[name]) for name in table.columns), named=named)

    @property
    def features(self) -> list[Feature]:
        return [
            Feature(each, level)
            for each in self.inputs
            for level in (each.levels if each.kind == "nominal" else [None])
        ]

    def codes(self, X: Any) -> np.ndarray:
        """Return a column per input: the number, or the level's place from 1; NaN where missing or new."""
        table = self._aligned(X)
        codes = np.empty((len(table), len(self.inputs)), order="F")
        for place, each in enumerate(self.inputs):
            codes[:, place] = _codes(each.name, each.kind, each.levels, table[each.name])
        return codes

    def matrix(self, X: Any) -> np.ndarray:
        """Return a column per feature, with missing values filled in."""
        codes = self.codes(X)
        matrix = np.empty((len(codes), len(self.features)), order="F")
        start = 0
        for each, column in zip(self.inputs, codes.T[:, :, None], strict=True):
            known = column == np.arange(1, len(each.levels) + 1) if each.kind == "nominal" else column
            matrix[:, start : start + len(each.fill)] = np.where(np.isnan(column), each.fill, known)
            start += len(each.fill)
        return matrix

    def _aligned(self, X: Any) -> pd.DataFrame:
        names = [each.name for each in self.inputs]
        if self.named and isinstance(X, pd.DataFrame):
            if absent := [name for name in names if name not in X.columns]:
                raise InputError(f"The model needs the columns {', '.join(absent)}. Add or rename them.")
            return X
        table = _unnamed(X)
        if table.shape[1] != len(names):
            raise InputError(f"X has {table.shape[1]} features, but the model is expecting {len(names)} features.")
        return table.set_axis(names, axis=1)


def _unnamed(X: Any) -> pd.DataFrame:
    if np.ndim(X) != 2:
        raise InputError("The inputs must be a table, with a row per case. Reshape your data.")
    table = pd.DataFrame(X).infer_objects()
    return table.set_axis([f"x{place + 1}" for place in range(table.shape[1])], axis=1)


def _learn_input(name: str, values: pd.Series) -> Input:
    kind: Kind
    if isinstance(values.dtype, pd.CategoricalDtype):
        kind, levels = "ordinal" if values.cat.ordered else "nominal", tuple(map(_label, values.cat.categories))
    elif pd.api.types.is_numeric_dtype(values.infer_objects()):
        kind, levels = "number", ()
    else:
        kind, levels = "nominal", tuple(sorted({_label(value) for value in values.dropna().unique()}))
    codes = _codes(name, kind, levels, values)
    known = codes[~np.isnan(codes)]
    if kind == "nominal":
        fill = np.bincount(known.astype(int) - 1, minlength=len(levels)) / max(len(known), 1)
    else:
        fill = np.quantile(known, [0.5], method="lower") if len(known) else np.zeros(1)
    return Input(name=name, kind=kind, levels=levels, fill=tuple(fill.tolist()))


def _label(value: Any) -> str:
    # A column of codes turns into floats as soon as one is missing, and 3.0 is still level 3.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _codes(name: str, kind: Kind, levels: tuple[str, ...], values: pd.Series) -> np.ndarray:
    if kind == "number":
        try:
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(f"The model expects numbers in {name}, but it holds words. Enter numbers.") from None
        return np.where(np.isfinite(numbers), numbers, np.nan)
    found, distinct = pd.factorize(values)
    places = {level: place for place, level in enumerate(levels, 1)}
    return np.array([*(places.get(_label(value), np.nan) for value in distinct), np.nan], dtype=float)[found]
