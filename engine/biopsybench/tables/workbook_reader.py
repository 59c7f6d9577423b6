"""Run as a program: a workbook on standard input; a line of JSON, then one sheet as CSV, on standard output."""

import csv
import io
import json
import sys
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


def _text(cell: Any) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _rows(workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
    rows = sheet.to_python()
    first_row, first_column = sheet.start or (0, 0)
    # A cell merged downwards, such as a patient's number beside her lesions, holds for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        column = left - first_column
        if 0 <= top - first_row < len(rows) and 0 <= column < sheet.width:
            for row in rows[top - first_row : bottom - first_row + 1]:
                row[column] = rows[top - first_row][column]
    return rows


def main(wanted: str) -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # type: ignore[union-attr]
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        named = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        numbered = [name for place, name in enumerate(names, 1) if str(place) == wanted]
        chosen, rows, most = None, [], -1
        for name in (named or numbered) if wanted else list(names):
            cells = _rows(workbook, name)
            if (filled := sum(len(row) - row.count("") for row in cells)) > most:
                chosen, rows, most = name, cells, filled
            if not filled:
                names.remove(name)
    except CalamineError as error:
        print(json.dumps({"error": "password" if isinstance(error, PasswordError) else "damaged"}))
        return
    print(json.dumps({"sheets": names, "sheet": chosen}))
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(_text, row) for row in rows)


if __name__ == "__main__":
    main(sys.argv[1])
