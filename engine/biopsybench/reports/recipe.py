"""How to get a dataset back from its file, without a single cell of it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Self

from pydantic import BaseModel

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables.choices import NO_COLUMN, Choices
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.schema import Schema
from biopsybench.tables.table import Table


class Recipe(BaseModel, frozen=True):
    hash: str
    rows: int
    description: Schema
    """Without findings or categories, which can quote cells. Only the outcomes that count keep their words."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        sides = (dataset.schema.words.positive, dataset.schema.words.negative)
        columns = tuple(
            each.model_copy(
                update={"codes": {cell: label for cell, label in each.codes.items() if label or cell in sides}}
                if each.role == "outcome"
                else {"levels": (), "codes": {}}
            )
            for each in dataset.schema.columns
        )
        description = dataset.schema.model_copy(update={"columns": columns, "findings": ()})
        return cls(hash=dataset.hash, rows=len(dataset.cells), description=description)

    def __str__(self) -> str:
        return f"'{self.description.name}' ({self.rows:,} rows used, hash {self.hash[:16]})"

    def rebuild(self, table: Table) -> Dataset:
        """Return the study's very dataset, however the file has been saved since."""
        recorded = self.description.columns
        if absent := [each.name for each in recorded if each.name not in table.names]:
            raise InputError(f"This file has no column {quoted(absent)}. Give the file that the study used: {self}.")
        for read in _readings(table, self._choices(table)):
            found = {each.name: each for each in read.schema.columns}
            if all(each.name in found for each in recorded):
                columns = tuple(each.model_copy(update={"levels": found[each.name].levels}) for each in recorded)
                schema = self.description.model_copy(update={"columns": columns, "findings": read.schema.findings})
                dataset = Dataset(read.cells[[each.name for each in recorded]], schema)
                if dataset.hash == self.hash:
                    return dataset
        raise InputError(
            f"This file does not hold the study's data: a cell, or the order of the rows, differs from {self}. "
            "Give the file as it was when the study ran."
        )

    def _choices(self, table: Table) -> Choices:
        columns, words = self.description.columns, self.description.words
        roles = {each.name: each.role for each in columns}
        outcome = next(each for each in columns if each.role == "outcome")
        sides = {words.positive: "positive", words.negative: "negative"}
        none = {
            role: NO_COLUMN for role in ("patient", "assessment", "date", "site", "time") if role not in roles.values()
        }
        return Choices().but(
            roles=dict.fromkeys(table.names, "ignored") | roles,
            meanings=dict.fromkeys(table.scans()[outcome.name].tally, "leave out")
            | sides
            | {cell: sides.get(label, "leave out") for cell, label in outcome.codes.items()},
            kinds={each.name: each.kind for each in columns if each.role == "input"},
            time_unit=next((each.unit for each in columns if each.role == "time"), None),
            **none,
        )


def _readings(table: Table, choices: Choices) -> Iterator[Dataset]:
    """Try each way that the file could be read. The hash tells which was meant."""
    # A scale among the inputs is read as one only while its kind is left unsaid.
    ways = product((False, True), (None, "point", "comma"), ("day-first", "month-first"), ({}, choices.kinds))
    for as_typed, decimal, dates, kinds in ways:
        with suppress(InputError):
            yield build_dataset(table, choices.but(decimal=decimal, dates=dates, kinds=kinds, as_typed=as_typed))
