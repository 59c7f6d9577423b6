"""Finding the table within a sheet: below any titles, above any notes, with or without a header."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from biopsybench.errors import InputError
from biopsybench.prose import counted
from biopsybench.tables.naming import NO_ROWS, counts_up, named_table
from biopsybench.tables.numbers import WRITTEN
from biopsybench.tables.schema import Finding
from biopsybench.tables.sheet import Sheet
from biopsybench.tables.table import Table
from biopsybench.tables.uneven import check_widths
from biopsybench.tables.vocabulary import UNKNOWN, VALUES, is_filled, term_for

_MARGIN = 60
"""How many rows of titles, or of notes, there may be."""
_COLUMNS_JUDGED = 80
_NUMBER = re.compile(WRITTEN)

Row = list[str]


class _Body:
    """What the cells of each column usually are, learned from rows well inside the table."""

    def __init__(self, rows: list[Row]) -> None:
        fill = [sum(map(bool, row)) for row in rows]
        self.least_filled = max(min(2, max(fill)), float(np.percentile(fill, 75)) / 2)
        full = [row for row in rows if self.is_full(row)]
        self.numeric: list[bool] = []
        self.levels: list[set[str]] = []
        for column in zip(*full[len(full) // 2 :], strict=True):
            cells = Counter(cell.lower() for cell in column if is_filled(cell))
            repeated = {cell for cell, count in cells.items() if count > 1}
            self.numeric.append(sum(cells[each] for each in cells if _NUMBER.fullmatch(each)) > cells.total() / 2)
            self.levels.append(repeated if len(cells) <= cells.total() / 2 else set())

    def is_full(self, row: Row) -> bool:
        return sum(map(bool, row)) >= self.least_filled

    def judge(self, row: Row) -> tuple[int, int]:
        """Count the cells that look like their column's, and those that do not."""
        verdicts = [
            bool(_NUMBER.fullmatch(cell)) if numeric else cell.lower() in levels
            for cell, numeric, levels in zip(row, self.numeric, self.levels, strict=True)
            if is_filled(cell) and (numeric or levels)
        ]
        return sum(verdicts), len(verdicts) - sum(verdicts)

    def known_names(self, row: Row) -> int:
        return sum(
            len(cell) > 1 and cell.lower() not in levels and term_for(cell) is not UNKNOWN
            for cell, levels in zip(row, self.levels, strict=True)
        )

    def is_data(self, row: Row) -> bool:
        alike, unlike = self.judge(row)
        return self.is_full(row) and alike > unlike and not (unlike and self.known_names(row))

    def is_note(self, row: Row, complete: bool) -> bool:
        first = next(cell for cell in row if cell)
        summary = re.fullmatch(rf"(?:{VALUES.summaries})\b\W*(?P<rest>.*)", first.lower())
        # "Min Chen" is a patient, if the rest of the row has the usual values.
        usual = [cell.lower() in levels for cell, levels in zip(row, self.levels, strict=True) if 0 < len(levels) < 6]
        if summary and first.lower() not in set().union(*self.levels) and not (summary["rest"] and all(usual)):
            return True
        alike, unlike = self.judge(row)
        if complete and self.is_full(row):
            return alike == 0 and unlike > 1
        return not _NUMBER.fullmatch(first) and (alike <= unlike or first.endswith(":"))


class _Top(NamedTuple):
    header: int | None
    start: int


def find_table(name: str, sheet: Sheet) -> Table:
    places = np.flatnonzero(~_rows_equal(sheet.cells, [""] * sheet.cells.shape[1]))
    if len(places) == 0:
        raise InputError(NO_ROWS)
    head = _rows(sheet.cells, places[: _MARGIN + 1])
    used = [place for place, column in enumerate(zip(*head, strict=True)) if any(column)]
    judged = sheet.cells.iloc[:, used[: _COLUMNS_JUDGED // 2] + used[_COLUMNS_JUDGED // 2 :][-_COLUMNS_JUDGED // 2 :]]
    top_rows = _rows(judged, places[: 5 * _MARGIN])
    body = _Body(top_rows)
    top = _find_top(top_rows, body)

    end = len(places)
    for row in reversed(_rows(judged, places[top.start :][-_MARGIN:])):
        if not any(row) or not body.is_note(row, complete=sheet.widths[places[end - 1]] == sheet.cells.shape[1]):
            break
        end -= 1
    kept = places[top.start : end]
    if len(kept) == 0:
        raise InputError(NO_ROWS)
    contiguous = kept[-1] - kept[0] == len(kept) - 1
    cells = sheet.cells.iloc[kept[0] : kept[-1] + 1] if contiguous else sheet.cells.iloc[kept]

    skipped = {"above the table": top.start - (top.header is not None), "below the table": len(places) - end}
    header, header_end = None, kept[0] - 1
    if top.header is not None:
        names, lower = _joined(head[: top.start], top.header)
        header, header_end = _header(sheet, places[top.header], names, cells), places[lower]
        repeats = _rows_equal(cells, head[top.header])
        skipped["repeating the header"] = int(repeats.sum())
        cells = cells[~repeats] if repeats.any() else cells
    findings = check_widths(sheet, cells, header)
    findings += [
        Finding(message=f"Skipped {counted(count, 'line')} {where}.") for where, count in skipped.items() if count
    ]
    if empty := int(kept[-1] - kept[0] + 1 - len(kept)):
        message = f"Skipped {counted(empty, 'empty line')} between the rows. Row numbers do not count empty lines."
        findings.append(Finding(message=message))
    return replace(named_table(name, cells, header, findings), lines=cells.index.to_numpy() - header_end)


def _rows(cells: pd.DataFrame, places: np.ndarray) -> list[Row]:
    if len(places) == 0:
        return []
    span = cells.iloc[places[0] : places[-1] + 1]
    columns = [pa.array(column.array).take(places - places[0]).to_pylist() for _, column in span.items()]
    return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def _rows_equal(cells: pd.DataFrame, row: Row) -> np.ndarray:
    equal = np.ones(len(cells), bool)
    for (_, column), cell in zip(cells.items(), row, strict=True):
        if not equal.any():
            break
        equal &= (column == cell).to_numpy()
    return equal


def _find_top(rows: list[Row], body: _Body) -> _Top:
    first = next((place for place, row in enumerate(rows[:_MARGIN]) if body.is_data(row)), None)
    candidates = [place for place, row in enumerate(rows[: _MARGIN if first is None else first]) if body.is_full(row)]
    if first is not None and not any(all(rows[place][1:]) for place in candidates):
        # pandas writes 0, 1, 2… over columns that have no names.
        numbers = [cell for cell in rows[first] if _NUMBER.fullmatch(cell)]
        if len(numbers) > 3 and counts_up(numbers):
            if len(numbers) == sum(map(bool, rows[first])):
                return _Top(None, first + 1)
            if body.judge(rows[first])[1]:
                return _Top(first, first + 1)
    if not candidates:
        return _Top(None, first or 0)
    header = max(candidates, key=lambda place: (len(set(rows[place]) - {""}) + body.known_names(rows[place]), -place))
    start = header + 1
    while first is not None and start < first and _is_units(rows[start], body):
        start += 1
    return _Top(header, start)


def _joined(rows: list[Row], header: int) -> tuple[Row, int]:
    """Return the names and the header's last row. Where "Imaging" spans "Size" and "Shape", the lower name counts."""
    for other in (header + 1, header - 1):
        cells = rows[other] if 0 <= other < len(rows) else []
        is_title = sum(map(bool, cells)) < 2 or not any(cells[2:])
        if not is_title and any(cell and not name for cell, name in zip(cells, rows[header], strict=True)):
            upper, lower = rows[min(header, other)], rows[max(header, other)]
            return [name or above for above, name in zip(upper, lower, strict=True)], max(header, other)
    return rows[header], header


def _is_units(row: Row, body: _Body) -> bool:
    alike, unlike = body.judge(row)
    return alike == 0 and (unlike > 0 or all(re.fullmatch(r":?-*:?", cell) for cell in row))


def _header(sheet: Sheet, place: int, row: Row, cells: pd.DataFrame) -> Row:
    if sheet.widths[place] > len(row):
        raise InputError(
            f"Line {sheet.line(place)} names {sheet.widths[place]} columns, but most lines have {len(row)} fields. "
            "Give every line a field for each column, even an empty one."
        )
    if sheet.widths[place] == len(row) or not (cells.iloc[:, sheet.widths[place] :] != "").any(axis=None):
        return row
    # R writes no name over its row names.
    if sheet.widths[place] == len(row) - 1 and counts_up(cells.iloc[:_MARGIN, 0].tolist()):
        return ["", *row[:-1]]
    raise InputError(
        f"Line {sheet.line(place)} names {sheet.widths[place]} columns, but the lines below have {len(row)} fields. "
        "Name every column, and put quotation marks round any cell that holds the separator."
    )
