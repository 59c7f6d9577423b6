"""Excel and OpenDocument files.

They are read in a process of their own: a few kilobytes can describe a sheet of billions of cells, and the reader
would take the whole server down with it.
"""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables import limits
from biopsybench.tables.delimited import split
from biopsybench.tables.layout import find_table
from biopsybench.tables.schema import Finding
from biopsybench.tables.table import OnProgress, Table
from biopsybench.tables.watched import run_watched

_REFUSALS = {
    "password": "The workbook is protected by a password. Save a copy without one.",
    "damaged": "This file is not a workbook, or it is damaged. Save the table again as .xlsx or CSV, not zipped.",
    "large": "The workbook unpacks to more cells than the limit allows. Clear any stray cells far outside the table, "
    "or save the sheet as CSV.",
}


def read_workbook(name: str, content: bytes, sheet: str | None, on_progress: OnProgress) -> Table:
    is_opendocument = False
    if content.startswith(b"PK"):
        try:
            archive = zipfile.ZipFile(io.BytesIO(content))
        except zipfile.BadZipFile:
            raise InputError(_REFUSALS["damaged"]) from None
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        is_opendocument = "content.xml" in archive.namelist()
    summary, _, cells = _run_reader(content, str(not is_opendocument), sheet or "").partition(b"\n")
    found = json.loads(summary)
    if "error" in found:
        raise InputError(_REFUSALS[found["error"]])
    sheets, chosen = tuple(found["sheets"]), found["sheet"]
    if chosen is None:
        raise InputError(f"The workbook has no sheet '{sheet}'. Choose among {quoted(sheets, 20)}.")
    if not cells.strip():
        raise InputError(f"The sheet '{chosen}' is empty. Choose a sheet with a row for each case.")
    table = find_table(name, split(cells, ",", on_progress=on_progress))
    if len(sheets) > 1 and not sheet:
        message = f"Read '{chosen}', the fullest sheet, and not {quoted(each for each in sheets if each != chosen)}."
        table = replace(table, findings=(Finding(message=message), *table.findings))
    return replace(table, sheets=sheets, sheet=chosen)


def _run_reader(content: bytes, *arguments: str) -> bytes:
    reader = str(Path(__file__).with_name("workbook_reader.py"))
    status, output = run_watched([reader, *arguments], content, limits.MAX_WORKBOOK_MEMORY)
    # A signal ends it when memory runs out; an exception, when the file makes no sense.
    if status:
        raise InputError(_REFUSALS["damaged" if status == 1 else "large"])
    return output
