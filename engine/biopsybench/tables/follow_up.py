"""The time column of a censored outcome."""

import re
from typing import get_args

import numpy as np

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables.choices import OpenQuestion, Question, TimeUnit
from biopsybench.tables.findings import left_out, rows_text
from biopsybench.tables.inputs import Reading, check_decimal_mark
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Column
from biopsybench.tables.vocabulary import name_key


def time_columns(scans: dict[str, Scan]) -> list[str]:
    return [name for name, scan in scans.items() if scan.term.means == "time" and scan.share(~scan.is_word) > 0.5]


def find_time(scans: dict[str, Scan], event: Scan) -> str:
    times = time_columns(scans)
    matching = [name for name in times if scans[name].term.endpoint == event.term.endpoint] or times
    if len(matching) == 1:
        return matching[0]
    hint = f" It could be {quoted(matching)}." if matching else ""
    text = f"Which column holds the time until '{event.name}', or until the last check-up?{hint}"
    options = {name: name for name in [*matching, *scans] if name != event.name}
    raise OpenQuestion(Question(text, "time", options), "Name it with --time COLUMN.")


def read_time(scan: Scan, unit: TimeUnit | None, used: np.ndarray) -> Reading:
    """`used` marks the rows that have an outcome."""
    check_decimal_mark(scan)
    faults = {"a time that is not a number": scan.is_word, "a negative time": scan.numbers < 0}
    for fault, chosen in faults.items():
        if len(rows := scan.index[chosen[scan.places] & used]):
            raise InputError(
                f"'{scan.name}' holds {fault}, such as {quoted(scan.values[chosen][:1])}, in {rows_text(rows)}. "
                "Enter the time since the start of follow-up, or leave the cell blank to leave the row out."
            )
    rows = scan.index[~scan.is_filled[scan.places] & used]
    findings = left_out("no time", rows, scan.name)
    column = Column(name=scan.name, role="time", kind="number", unit=unit or _unit(scan))
    return Reading(column, scan.plain, findings)


def _unit(scan: Scan) -> str:
    units = get_args(TimeUnit)
    named = [unit for unit in units if re.search(f"{unit}?\\b", f"{name_key(scan.name)} {scan.unit}")]
    if len(named) == 1:
        return named[0]
    if scan.term.unit:
        return scan.term.unit
    text = f"The times in '{scan.name}' run up to {np.nanmax(scan.numbers, initial=0):,g}. What is their unit?"
    question = Question(text, "time_unit", {unit: unit for unit in units})
    raise OpenQuestion(question, "Answer with --time-unit days, weeks, months or years.")
