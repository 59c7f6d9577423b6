"""The immutable table that every study starts from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from biopsybench.tables.schema import Column, OutcomeKind, Role, Schema

CENSORED = np.dtype([("event", bool), ("time", float)])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Cells as text ("" where missing), indexed by `row`: their place among the file's data rows, from 1."""

    cells: pd.DataFrame
    schema: Schema

    @cached_property
    def hash(self) -> str:
        digest = hashlib.sha256(self.schema.model_dump_json(exclude={"name", "credit", "findings"}).encode())
        digest.update(self.cells.to_csv(lineterminator="\n").encode())
        return digest.hexdigest()

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "censored" if self.with_role("time") else "binary"

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.schema.columns if column.role == role]

    def values(self, column: Column) -> pd.Series:
        """Return floats for a number, and a Categorical of word labels otherwise (ordered where ordinal)."""
        text = self.cells[column.name].replace(column.codes)
        if column.kind == "number":
            return pd.to_numeric(text, errors="coerce").astype(float)
        levels = list(column.levels) or sorted(set(text) - {""})
        return text.where(text.isin(levels)).astype(pd.CategoricalDtype(levels, ordered=column.kind == "ordinal"))

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """The `X` that estimators take."""
        columns = {column.name: self.values(column) for column in self.with_role("input")}
        return pd.DataFrame(columns, index=self.cells.index)

    @cached_property
    def target(self) -> np.ndarray:
        """The `y` that estimators take: 1 for malignant, or (event, time) records for a censored outcome."""
        positive = self.cells[self.with_role("outcome")[0].name].isin(self.schema.positive).to_numpy()
        if self.outcome_kind == "binary":
            return positive.astype(np.int8)
        records = np.empty(len(positive), CENSORED)
        records["event"], records["time"] = positive, self.values(self.with_role("time")[0])
        return records

    @cached_property
    def cases(self) -> pd.DataFrame:
        """What splitting and evaluation need to know of each row.

        Always `truth` (or `event` and `time`) and the integer codes `patient` and `lesion`, which differ for
        every row where no column says otherwise. Where the dataset has them: `site`, `date`, `assessment` (an
        ordered Categorical such as "3", "4A" or "C2", missing where it is no opinion) and `incomplete`
        (BI-RADS 0, or C1).
        """
        cases = pd.DataFrame(self.target if self.outcome_kind == "censored" else {"truth": self.target})
        cases.index = self.cells.index
        patient, lesion = self.with_role("patient"), self.with_role("lesion")
        cases["patient"] = self._group_codes(patient or lesion)
        cases["lesion"] = self._group_codes(patient + lesion if lesion else [])
        for column in self.with_role("assessment"):
            cases["assessment"] = self.values(column)
            cases["incomplete"] = self.cells[column.name].replace(column.codes).isin(["0", "C1"])
        for column in self.with_role("site"):
            cases["site"] = self.values(column)
        for column in self.with_role("date"):
            cases["date"] = pd.to_datetime(self.cells[column.name], format="ISO8601")
        return cases

    def _group_codes(self, columns: list[Column]) -> np.ndarray:
        if not columns:
            return np.arange(len(self.cells))
        return self.cells.groupby([column.name for column in columns], sort=False).ngroup().to_numpy()
