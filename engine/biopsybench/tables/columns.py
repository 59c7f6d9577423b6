"""What is kept of a column, given its role."""

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.tables import limits
from biopsybench.tables.assessments import read_assessment, recognised_scale
from biopsybench.tables.choices import Choices, DateOrder
from biopsybench.tables.dates import read_dates
from biopsybench.tables.findings import about_rows
from biopsybench.tables.follow_up import read_time
from biopsybench.tables.inputs import Reading, holds_numbers, read_input
from biopsybench.tables.plan import Plan
from biopsybench.tables.pseudonyms import pseudonyms
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Column, Finding, Role
from biopsybench.tables.screening import holds_dates
from biopsybench.tables.vocabulary import value_key

DATE_UNIT = "calendar years"
_SAMPLE = 2000


def read_column(scan: Scan, plan: Plan, choices: Choices, key: bytes) -> Reading | None:
    """Return None for a column of which nothing may be kept."""
    match role := plan.roles[scan.name]:
        case "outcome":
            labels = {value_key(cell): label for cell, label in plan.outcome.column.codes.items()}
            keys = (scan.with_blanks() if scan.is_ticked else scan).keys
            return Reading(plan.outcome.column, keys.map(labels).fillna(""), [])
        case "time":
            return read_time(scan, choices.time_unit, plan.outcome.truth >= 0)
        case "assessment":
            return read_assessment(scan, also_input=scan.name in plan.listed_inputs)
        case "date":
            days = _days(scan, choices.dates)
            return Reading(
                Column(name=scan.name, role=role), days.dt.strftime("%Y-%m-%d").fillna(""), _undated(scan, days)
            )
        case "site" | "lesion" if role == "site" or scan.term.means == "side":
            return _as(role, read_input(scan, "nominal", as_typed=True))
        case "patient" | "lesion":
            message = f"Rows with no '{scan.name}' cannot be grouped, so each counts as a separate {role}."
            findings = about_rows(message, scan.rows(~scan.is_filled), scan.name)
            if scan.values[:_SAMPLE].str.fullmatch(r"\d[.,]\d{1,5}E\+\d+").any():
                message = f"A spreadsheet has rounded '{scan.name}', so different {role}s may be taken for one."
                findings.append(
                    Finding(message=f"{message} Save the column as text.", column=scan.name, level="warning")
                )
            return Reading(Column(name=scan.name, role=role), pseudonyms(scan.values, key), findings)
        case "input" if holds_dates(scan):
            return read_date_input(scan, choices.dates)
        case "input" if scan.term.scale and scan.name not in choices.kinds and recognised_scale(scan, False):
            reading = _as(role, read_assessment(scan))
            return reading._replace(cells=reading.cells.where(reading.cells.isin(reading.column.levels), ""))
        case "input":
            return read_input(scan, choices.kinds.get(scan.name), choices.as_typed)
    return _read_ignored(scan, plan, key)


def _read_ignored(scan: Scan, plan: Plan, key: bytes) -> Reading | None:
    keep = plan.exclusions[scan.name].keep if scan.name in plan.exclusions else "cells"
    column = Column(name=scan.name, role="ignored")
    if keep == "nothing":
        return None
    if keep == "pseudonyms":
        return Reading(column, pseudonyms(scan.values, key), [])
    if holds_numbers(scan) and not scan.doubtful:
        return Reading(column.model_copy(update={"kind": "number"}), scan.plain, [])
    return Reading(column, scan.values, []) if scan.variety <= limits.MAX_LEVELS else None


def _as(role: Role, reading: Reading) -> Reading:
    return reading._replace(column=reading.column.model_copy(update={"role": role}))


def _days(scan: Scan, order: DateOrder | None) -> pd.Series:
    days = read_dates(scan, order)
    if days.isna().all():
        raise InputError(f"'{scan.name}' holds no dates. Write them like 2024-01-31, or choose another column.")
    return days


def _undated(scan: Scan, days: pd.Series) -> list[Finding]:
    rows = scan.rows(days.isna() & scan.is_filled)
    return about_rows(f"Some cells of '{scan.name}' are not dates, and are read as missing.", rows, scan.name)


def read_date_input(scan: Scan, order: DateOrder | None) -> Reading:
    days = _days(scan, order)
    years = (days.dt.year + (days.dt.day_of_year - 1) / 366).round(4)
    column = Column(name=scan.name, role="input", kind="number", unit=DATE_UNIT)
    return Reading(column, years.astype(str).fillna(""), _undated(scan, days))
