"""Putting another file's columns, levels and units in a model's terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.frozen.card import Card
from biopsybench.frozen.origins import check_origin, origin_of
from biopsybench.frozen.profile import Profile, written
from biopsybench.frozen.units import conversion, unit_of, without_unit
from biopsybench.prose import quoted
from biopsybench.tables.choices import Choices
from biopsybench.tables.columns import DATE_UNIT
from biopsybench.tables.conform import conform, pair_columns
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import about_rows
from biopsybench.tables.scanning import BLANK, NOT_KNOWN
from biopsybench.tables.schema import Column, Finding
from biopsybench.tables.table import Table
from biopsybench.tables.vocabulary import name_key, value_key


@dataclass(frozen=True, eq=False)
class NewCases:
    """The columns that a model's inputs may be taken from."""

    table: Table
    units: Mapping[str, str] = field(default_factory=dict)
    """Where the cells no longer show them."""
    origin: str = ""
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """The outcome is not on offer, so that it cannot be passed off as an input."""
        offered = [each for each in dataset.schema.columns if each.role not in ("outcome", "time", "patient", "image")]
        gaps = {each.name: {"": NOT_KNOWN} for each in offered if BLANK in each.levels}
        table = Table(dataset.schema.name, dataset.cells[[each.name for each in offered]].replace(gaps))
        return cls(table, {each.name: each.unit for each in offered}, dataset.schema.origin, Choices(decimal="point"))

    def unit(self, name: str) -> str:
        return unit_of(name, self.units[name] if self.units else self.table.scans(self.choices.decimal)[name].unit)


@dataclass(frozen=True)
class InputMap:
    """What the user has said, by the model's input. The rest is matched by name, label and stated unit."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    """None says that the file lacks the input."""
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """From the file's value to the model's level, or to "" for missing."""
    factors: Mapping[str, float] = field(default_factory=dict)


class Mapped(NamedTuple):
    inputs: pd.DataFrame
    findings: list[Finding]


def suggest_columns(card: Card, names: Sequence[str]) -> dict[str, str]:
    """Return the file's column for each input that has a match, if need be in another unit."""
    sources = pair_columns(names, [column.name for column in card.columns])
    free = {without_unit(name): name for name in names if name not in sources.values()}
    wanted = {without_unit(column.name): column.name for column in card.columns if column.name not in sources}
    return sources | {wanted[bare]: free[found] for bare, found in pair_columns(list(free), list(wanted)).items()}


def suggest_levels(column: Column, values: Sequence[str]) -> dict[str, str]:
    """Return the level that each value would be read as, and "" where there is none."""
    try:
        read = conform(Table("", pd.DataFrame({column.name: values}, dtype=str)), [column]).inputs[column.name]
    except InputError:
        return dict.fromkeys(values, "")
    return dict(zip(values, read.astype(object).fillna(""), strict=True))


def suggest_factor(column: Column, cases: NewCases, source: str) -> float | None:
    return conversion(cases.unit(source), unit_of(column.name, column.unit))


def read_inputs(card: Card, cases: NewCases, given: InputMap | None = None) -> Mapped:
    """Return the model's inputs for every row, with a finding for whatever was renamed, recoded or converted."""
    given, table = given or InputMap(), cases.table
    sources = _sources(card, table, given)
    check_origin(card.origin, origin_of(sources.values(), cases.origin))
    cells, columns, findings = {}, [], []
    for column in card.columns:
        source = sources.get(column.name)
        cells[column.name] = table.cells[source] if source else pd.Series(NOT_KNOWN, table.cells.index)
        if source and name_key(source) != name_key(column.name):
            findings.append(Finding(message=f"'{source}' is used as '{column.name}'."))
        if levels := given.levels.get(column.name):
            cells[column.name] = _recoded(cells[column.name], levels)
            changes = ", ".join(f"'{value}' as {level or 'missing'}" for value, level in levels.items())
            findings.append(Finding(message=f"'{source}' is recoded: {changes}."))
        # Units are converted below. Only a date that is still written as one needs its own reading.
        dated = source and column.unit == DATE_UNIT and cases.units.get(source) != DATE_UNIT
        columns.append(column if dated else column.model_copy(update={"unit": ""}))
    choices = cases.choices.but(decimal=cases.choices.decimal or table.decimal)
    inputs, noticed, _ = conform(Table(table.name, pd.DataFrame(cells)), columns, choices)
    for profile in card.profiles:
        if profile.is_number and (source := sources.get(profile.name)):
            factor = _factor(profile.column, cases, source, given)
            if factor != 1:
                # 1.1 cm must be 11 mm exactly, or it could fall on the other side of a split.
                inputs[profile.name] = (inputs[profile.name] * factor).map(lambda each: float(f"{each:.14g}"))
                findings.append(Finding(message=f"'{source}' is multiplied by {factor:g}."))
        findings += _doubts(profile, inputs[profile.name])
    message = "Some rows have none of the model's inputs, so their scores say nothing about them."
    return Mapped(inputs, [*findings, *noticed, *about_rows(message, inputs.index[inputs.isna().all(axis=1)])])


def _sources(card: Card, table: Table, given: InputMap) -> dict[str, str]:
    named = {name: source for name, source in given.columns.items() if source}
    others = card.model_copy(update={"profiles": [each for each in card.profiles if each.name not in given.columns]})
    sources = suggest_columns(others, [name for name in table.names if name not in named.values()]) | named
    if absent := [each.name for each in others.profiles if each.name not in sources]:
        raise InputError(
            f"The model needs {quoted(absent, 12)}, but the file has only {quoted(table.names, 12)}. "
            f"Rename the columns, or match them as in --column '{absent[0]}=COLUMN'."
        )
    if not sources:
        raise InputError("The file supplies none of the model's inputs. Match at least one column.")
    taken = pd.Series(sources)
    if (twice := taken[taken.duplicated()]).size:
        raise InputError(f"'{twice.iloc[0]}' is matched to two inputs. Choose another column for one of them.")
    return sources


def _recoded(cells: pd.Series, levels: Mapping[str, str]) -> pd.Series:
    by_key = {value_key(value): level or NOT_KNOWN for value, level in levels.items()}
    return cells.map({cell: by_key.get(value_key(cell), cell) for cell in cells.unique()}).astype(str)


def _factor(column: Column, cases: NewCases, source: str, given: InputMap) -> float:
    factor = given.factors.get(column.name, suggest_factor(column, cases, source))
    if factor is None:
        raise InputError(
            f"'{source}' is in {cases.unit(source)}, but the model learned it in {unit_of(column.name, column.unit)}. "
            f"Say what to multiply it by, as in --times '{column.name}=10'."
        )
    if not (isfinite(factor) and factor > 0):
        raise InputError(f"'{source}' cannot be multiplied by {factor:g}. Give a number above 0.")
    return factor


def _doubts(profile: Profile, values: pd.Series) -> list[Finding]:
    name, known = profile.name, values.dropna()
    if known.empty:
        return [Finding(message=f"No row gives '{name}', so the model does without it.", level="warning")]
    if not profile.quantiles:
        return []
    span = f"{written(profile.quantiles[0])} to {written(profile.quantiles[-1])}"
    median, usual = known.median(), np.median(profile.quantiles)
    if len(known) >= 10 and not profile.quantiles[1] <= median <= profile.quantiles[-2]:
        message = (
            f"'{name}' has a median of {written(median)} here, and had {written(usual)} in training (from {span}). "
            "Check its unit."
        )
        return [Finding(message=message, column=name, level="warning")]
    message = f"'{name}' lies outside the training cases' {span} in some rows."
    return about_rows(message, values.index[profile.outside(values)], name, "note")
