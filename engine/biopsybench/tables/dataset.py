"""The immutable table that every study starts from."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from biopsybench.tables.numbers import to_floats
from biopsybench.tables.pseudonyms import PSEUDONYM, group_codes
from biopsybench.tables.schema import Column, OutcomeKind, Role, Schema

CENSORED = np.dtype([("event", bool), ("time", float)])
IN_A_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12, "years": 1}
_IN_A_SHORT_YEAR = IN_A_YEAR | {"days": 365, "weeks": 52}


def typed(text: pd.Series, column: Column) -> pd.Series:
    """Return floats for a number, and a Categorical of word labels otherwise (ordered where ordinal)."""
    if column.kind == "number":
        return pd.Series(to_floats(text), index=text.index, name=column.name)
    places, labels = pd.factorize(text)
    levels = pd.Index(list(column.levels) or sorted(set(labels) - {""}), dtype=str)
    values = pd.Categorical.from_codes(levels.get_indexer(labels)[places], levels, column.kind == "ordinal")
    return pd.Series(values, index=text.index, name=column.name)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Cells as text ("" where missing), indexed by `row`: their place among the file's data rows, from 1."""

    cells: pd.DataFrame
    schema: Schema

    @cached_property
    def hash(self) -> str:
        """The same for the same content, however the file spelled it and whatever key made the pseudonyms."""
        spelling: Any = {"name": True, "credit": True, "findings": True, "columns": {"__all__": {"codes"}}}
        digest = hashlib.sha256(self.schema.model_dump_json(exclude=spelling).encode())
        digest.update(self.cells.index.to_numpy(dtype="<i8").tobytes())
        for column in self.schema.columns:
            if column.kind == "number":
                digest.update(self.values(column).fillna(np.inf).to_numpy(dtype="<f8").tobytes())
                continue
            places, labels = pd.factorize(self.cells[column.name])
            digest.update(places.astype("<i4").tobytes())
            if not labels.str.fullmatch(f"({PSEUDONYM})?").all():
                digest.update(json.dumps(labels.tolist()).encode())
        return digest.hexdigest()

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "censored" if self.with_role("time") else "binary"

    def with_role(self, role: Role) -> list[Column]:
        return [
            column for column in self.schema.columns if column.role == role or (role == "input" and column.also_input)
        ]

    def values(self, column: Column) -> pd.Series:
        return typed(self.cells[column.name], column)

    @property
    def parameters(self) -> int:
        """The terms of a regression on the inputs: one for each, or for each category but the first."""
        return sum(len(column.levels) - 1 if column.kind == "nominal" else 1 for column in self.with_role("input"))

    @cached_property
    def missing(self) -> dict[str, int]:
        """The number of empty cells in each column."""
        return {name: int((text == "").sum()) for name, text in self.cells.items()}

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """The `X` that estimators take."""
        columns = {column.name: self.values(column) for column in self.with_role("input")}
        return pd.DataFrame(columns, index=self.cells.index)

    @cached_property
    def positive(self) -> np.ndarray:
        """Whether each row is malignant, or had the event."""
        return self.cells[self.with_role("outcome")[0].name].isin(self.schema.positive).to_numpy()

    @cached_property
    def target(self) -> np.ndarray:
        """The `y` that estimators take: 1 for malignant, or records of the event and the time in years."""
        if self.outcome_kind == "binary":
            return self.positive.astype(np.int8)
        records = np.empty(len(self.cells), CENSORED)
        time = self.with_role("time")[0]
        given = np.asarray(self.values(time))
        records["event"], records["time"] = self.positive, given / IN_A_YEAR[time.unit]
        # Follow-up that stops at day 1,825 reached five years. Moving the last time alone changes no order.
        last, whole_years = given == given.max(initial=0), given // _IN_A_SHORT_YEAR[time.unit]
        records["time"][last] = np.maximum(records["time"], whole_years)[last]
        return records

    @cached_property
    def cases(self) -> pd.DataFrame:
        """What splitting and evaluation need to know of each row.

        Always `truth` (or `event`, and `time` in the file's unit) and the codes `patient` and `lesion`, which differ
        for every row where no column says otherwise. Where the dataset has them: `site`, `date`, `assessment` (an
        ordered Categorical such as "3", "4A" or "C2", missing where it is no opinion) and `incomplete`
        (BI-RADS 0, or C1).
        """
        cases = pd.DataFrame(self.target if self.outcome_kind == "censored" else {"truth": self.target})
        cases.index = self.cells.index
        for column in self.with_role("time"):
            cases["time"] = self.values(column)
        cases["patient"], cases["lesion"] = self.patients, self.lesions
        for column in self.with_role("assessment"):
            cases["assessment"] = self.values(column)
            cases["incomplete"] = self.cells[column.name].isin(["0", "C1"])
        for column in self.with_role("site"):
            cases["site"] = self.values(column)
        for column in self.with_role("date"):
            cases["date"] = pd.to_datetime(self.cells[column.name], format="ISO8601")
        return cases

    @cached_property
    def patients(self) -> np.ndarray:
        return self._group_codes(self.with_role("patient") or self.with_role("lesion"))

    @cached_property
    def lesions(self) -> np.ndarray:
        lesion = self.with_role("lesion")
        return self._group_codes(self.with_role("patient") + lesion if lesion else [])

    def _group_codes(self, columns: list[Column]) -> np.ndarray:
        if not columns:
            return np.arange(len(self.cells))
        groups = np.zeros(len(self.cells), np.int64)
        for column in columns:
            identifiers = self.cells[column.name]
            codes = group_codes(identifiers)
            if len(columns) == 1 and not (identifiers == "").any():
                return codes
            # Rows without an identifier are not one patient: each stands alone.
            codes = np.where(identifiers == "", len(codes) + np.arange(len(codes)), codes)
            groups = pd.factorize(2 * len(codes) * groups + codes)[0]
        return groups
