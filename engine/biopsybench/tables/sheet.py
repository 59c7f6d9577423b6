"""Text of a known dialect, split into a grid of cells."""

import csv
import io
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from biopsybench.errors import InputError
from biopsybench.tables import limits
from biopsybench.tables.long_text import holds_any
from biopsybench.tables.table import OnProgress, ignore_progress

BREAK = r"\r\n|\r|\n"
_TOP_LINES = 150
_LEAST_BLOCK = 4 * limits.MB
_BLOCK_BYTES_A_COLUMN = 25_000


class Sheet(NamedTuple):
    """Every line as a row, cut or padded to the table's number of fields."""

    cells: pd.DataFrame
    widths: np.ndarray
    """How many fields each row had."""

    def line(self, place: int) -> int:
        """Return the line on which a row starts. A cell may hold line breaks."""
        return place + 1 + sum(int(cells.str.count(BREAK).sum()) for _, cells in self.cells.iloc[:place].items())


def split(
    content: bytes,
    delimiter: str,
    quote: str = '"',
    escape: str | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Sheet:
    def fields(lines: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(lines, newline=""), delimiter=delimiter, quotechar=quote, escapechar=escape))

    csv.field_size_limit(limits.MAX_BYTES)
    top = fields("\n".join(top_lines(content)))
    usual = Counter(len(row) for row in top if len(row) > 1)
    width = max(usual, key=lambda each: (usual[each], each), default=1)
    limits.check_shape(0, width)
    uneven: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = fields(row.text)[0]
        return "skip" if len(uneven) * width <= limits.MAX_CELLS and len(uneven) <= limits.MAX_ROWS else "error"

    block = max(_LEAST_BLOCK, _BLOCK_BYTES_A_COLUMN * width)
    names = [str(place) for place in range(width)]
    options = (
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quote,
            escape_char=escape or False,
            newlines_in_values=content.find(quote.encode(), block // 2) >= 0,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    batches, rows = [], 0
    try:
        reader = pyarrow.csv.open_csv(pa.BufferReader(content), *options)
        for batch in reader:
            batches.append(batch)
            rows += len(batch)
            limits.check_shape(rows - _TOP_LINES, width)
            on_progress(min(1.0, len(batches) * block / len(content)))
    except pa.ArrowInvalid:
        limits.check_shape(len(uneven), width)
        raise InputError(
            f"The row after line {rows:,} never ends, as if a quotation mark were left open. Close it or remove it."
        ) from None
    named = max(map(_last_filled, takewhile(lambda row: len(row) != width, top)), default=0)
    return _with_uneven_rows(pa.Table.from_batches(batches, reader.schema), uneven, named)


def top_lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in content[: limits.MB].splitlines()[:_TOP_LINES]]


def _with_uneven_rows(even: pa.Table, uneven: dict[int, list[str]], named: int) -> Sheet:
    """`named` is the width of the widest line above the even rows, which may be their header."""
    total = even.num_rows + len(uneven)
    widths = np.full(total, even.num_columns)
    # Where most lines leave out their last, empty fields, the table is as wide as its header and its few whole lines.
    if sum(len(row) == named for row in uneven.values()) > 1:
        limits.check_shape(total, named)
        for place in range(even.num_columns, named):
            even = even.append_column(str(place), pa.repeat(pa.scalar("", pa.large_string()), even.num_rows))
    if uneven:
        width, places = even.num_columns, list(uneven)
        widths[places] = [width if _last_filled(row) <= width < len(row) else len(row) for row in uneven.values()]
        padded = [[row[place] if place < len(row) else "" for row in uneven.values()] for place in range(width)]
        order = np.argsort(np.concatenate([np.delete(np.arange(total), places), places]), kind="stable")
        even = pa.concat_tables([even, pa.table(padded, schema=even.schema)]).take(order)
    return Sheet(trimmed_frame(even), widths)


def _last_filled(row: list[str]) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def trimmed_frame(table: pa.Table) -> pd.DataFrame:
    def trimmed(chunk: pa.Array) -> pa.Array:
        # Line breaks stay for now, so that lines can still be counted.
        return pc.ascii_trim(chunk, " \t") if holds_any(chunk, b" \t") else chunk

    columns = [pa.chunked_array(list(map(trimmed, column.chunks)), column.type) for column in table.columns]
    return pa.table(columns, names=[str(place) for place in range(len(columns))]).to_pandas()
