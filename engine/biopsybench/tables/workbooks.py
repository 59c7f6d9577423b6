"""Excel and OpenDocument files.

They are read in a process of their own: a few kilobytes can describe a sheet of billions of cells, and the reader
would take the whole server down with it.
"""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables import limits
from biopsybench.tables.layout import find_table
from biopsybench.tables.naming import named_table
from biopsybench.tables.scanning import NOT_KNOWN
from biopsybench.tables.schema import Finding
from biopsybench.tables.sheet import Sheet, split
from biopsybench.tables.table import ALL_SHEETS, OnProgress, Table, ignore_progress
from biopsybench.tables.vocabulary import name_key
from biopsybench.tables.watched import run_watched

_READER = str(Path(__file__).with_name("workbook_reader.py"))
_REFUSALS = {
    "password": "The workbook is protected by a password. Save a copy without one.",
    "damaged": "This file is not a workbook, or it is damaged. Save the table again as .xlsx or CSV, not zipped.",
    "large": "The workbook unpacks to more cells than the limit allows. Clear any stray cells far outside the table, "
    "or save the sheet as CSV.",
}


def read_workbook(name: str, content: bytes, sheet: str | None, on_progress: OnProgress) -> Table:
    if content.startswith(b"PK"):
        try:
            archive = zipfile.ZipFile(io.BytesIO(content))
        except zipfile.BadZipFile:
            raise InputError(_REFUSALS["damaged"]) from None
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    joining = sheet == ALL_SHEETS
    sheets, chosen, cells = _read_sheet(content, "" if joining else sheet or "", on_progress)
    table = replace(find_table(name, cells), sheets=sheets, sheet=chosen)
    if joining:
        return _joined(table, content)
    if len(sheets) == 1 or sheet:
        return table
    message = f"Read only '{chosen}', the fullest sheet, and not {quoted(each for each in sheets if each != chosen)}."
    return replace(table, findings=(Finding(message=message, level="warning"), *table.findings))


def _read_sheet(content: bytes, wanted: str, on_progress: OnProgress) -> tuple[tuple[str, ...], str, Sheet]:
    """Return the sheets' names, and the name and cells of the wanted sheet, or else of the fullest."""
    status, output = run_watched([_READER, wanted], content, limits.MAX_WORKBOOK_MEMORY)
    # A signal ends it when memory runs out; an exception, when the file makes no sense.
    if status:
        raise InputError(_REFUSALS["damaged" if status == 1 else "large"])
    summary, _, text = output.partition(b"\n")
    found = json.loads(summary)
    if "error" in found:
        raise InputError(_REFUSALS[found["error"]])
    sheets, chosen = tuple(found["sheets"]), found["sheet"]
    if chosen is None:
        raise InputError(f"The workbook has no sheet '{wanted}'. Choose among {quoted(sheets, 20)}.")
    if not text.strip():
        raise InputError(f"The sheet '{chosen}' is empty. Choose a sheet with a row for each case.")
    return sheets, chosen, split(text, ",", on_progress=on_progress)


def _joined(fullest: Table, content: bytes) -> Table:
    """Put the sheets that share most of the fullest one's columns under one another, with a column of their names."""
    names = {name_key(name): name for name in fullest.names}
    parts, findings = {}, []
    for sheet in fullest.sheets:
        cells = _read_sheet(content, sheet, ignore_progress)[2]
        try:
            table = find_table(fullest.name, cells)
        except InputError:
            continue
        alike = {name: names[name_key(name)] for name in table.names if name_key(name) in names}
        if len(set(alike.values())) == len(alike) > len(names) / 2:
            parts[sheet] = table.cells if sheet == fullest.sheet else table.cells.rename(columns=alike)
            findings += [each.model_copy(update={"message": f"{sheet}: {each.message}"}) for each in table.findings]
            limits.check_shape(sum(map(len, parts.values())), len(names))
    stacked = pd.concat(parts)
    if lacking := [name for name in stacked if stacked[name].hasnans]:
        message = f"Some sheets lack {quoted(lacking)}, which is missing there. Give a column one name in every sheet."
        findings.append(Finding(message=message, level="warning"))
    stacked = stacked.fillna(NOT_KNOWN)
    header = [*stacked.columns, "sheet"]
    stacked.insert(len(stacked.columns), "sheet", stacked.index.get_level_values(0), allow_duplicates=True)
    findings.append(Finding(message=f"Joined the sheets {quoted(parts, 20)}. Rows are numbered on through them."))
    if others := [sheet for sheet in fullest.sheets if sheet not in parts]:
        findings.append(Finding(message=f"Did not join {quoted(others, 20)}: no such table is there.", level="warning"))
    return replace(named_table(fullest.name, stacked, header, findings), sheets=fullest.sheets, sheet=ALL_SHEETS)
