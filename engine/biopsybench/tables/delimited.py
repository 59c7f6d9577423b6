"""Delimited text to a sheet of cells. chardet decides the encoding and CleverCSV the dialect."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from biopsybench.errors import InputError
from biopsybench.tables import limits
from biopsybench.tables.long_text import chunks, holds_any
from biopsybench.tables.table import OnProgress, ignore_progress

_SAMPLE_LINES = 150
_SAMPLE_CHARACTERS = 20_000
_LONGEST_SAMPLE = limits.MB
_LEAST_BLOCK = 4 * limits.MB
_BLOCK_BYTES_A_COLUMN = 25_000
_BREAK = r"\r\n|\r|\n"


class Sheet(NamedTuple):
    """Every line as a row, cut or padded to the usual number of fields."""

    cells: pd.DataFrame
    widths: np.ndarray
    """How many fields each row had."""

    def line(self, place: int) -> int:
        """Return the line on which a row starts. A cell may hold line breaks."""
        return place + 1 + sum(int(cells.str.count(_BREAK).sum()) for _, cells in self.cells.iloc[:place].items())


def as_utf8(content: bytes) -> tuple[bytes, str]:
    """Return the text in UTF-8, and the encoding that it had."""
    # An accent may first occur on the last line, so chardet sees everything unless there is none.
    plain = content.isascii()
    detected = chardet.detect(
        content, max_bytes=_SAMPLE_CHARACTERS if plain else len(content), prefer_superset=not plain
    )
    if detected["encoding"] == "ascii":
        return content, "UTF-8"
    if detected["encoding"] is None:
        kind = "a picture" if str(detected["mime_type"]).startswith("image/") else f"of type {detected['mime_type']}"
        raise InputError(f"This file is {kind}, not a table. Use a CSV, Excel, OpenDocument, ARFF or Parquet file.")
    text = content.decode(detected["encoding"], errors="replace").removeprefix("\ufeff")
    return text.encode(errors="replace"), detected["encoding"]


def read_sheet(content: bytes, on_progress: OnProgress) -> Sheet:
    """`content` is UTF-8."""
    content = content.replace(b"\0", b"")
    sample = _sample(content)
    # A spreadsheet that opened the file as one column saves each line as one quoted cell.
    if all(re.fullmatch(r'("([^"]|"")*")?\s*', line) for line in sample.split("\n")):
        content = re.sub(rb'(?<![^\r\n])"([^\r\n]*)"[ \t]*(?![^\r\n])', rb"\1", content).replace(b'""', b'"')
        sample = _sample(content)
    # An apostrophe within a word is no quotation mark, but would leave CleverCSV undecided.
    dialect = clevercsv.Detector().detect(re.sub(r"\b'\b", "", sample), delimiters=[",", ";", "\t", "|", " "])
    if dialect is None or not dialect.delimiter:
        raise InputError(
            "No columns were found in this file. Save it as a table, with commas, semicolons or tabs between the cells."
        )
    delimiter, quote = dialect.delimiter, "'" if dialect.quotechar == "'" else '"'
    if delimiter == " ":
        content = re.sub(rb"(?<![^\r\n]) +| (?![^ \r\n])", b"", content)
    elif f"{delimiter} {quote}" in sample:
        content = content.replace(f"{delimiter} {quote}".encode(), f"{delimiter}{quote}".encode())
    sheet = split(content, delimiter, quote, "\\" if dialect.escapechar == "\\" else None, on_progress)
    for _, cells in sheet.cells.items():
        if any(holds_any(chunk, b"\n\r") for chunk in chunks(cells)):
            _check_quotes(sheet, cells, delimiter, unpaired=content.count(quote.encode()) % 2 == 1)
    return sheet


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
    usual = Counter(len(row) for row in fields(_sample(content, _SAMPLE_LINES)) if len(row) > 1)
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
            limits.check_shape(rows - _SAMPLE_LINES, width)
            on_progress(min(1.0, len(batches) * block / len(content)))
    except pa.ArrowInvalid:
        limits.check_shape(len(uneven), width)
        raise InputError(
            f"The row after line {rows:,} never ends, as if a quotation mark were left open. Close it or remove it."
        ) from None
    return _with_uneven_rows(pa.Table.from_batches(batches, reader.schema), uneven)


def _sample(content: bytes, least_lines: int = 8) -> str:
    lines = content[:_LONGEST_SAMPLE].splitlines()[:_SAMPLE_LINES]
    short = int(np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS))
    return b"\n".join(lines[: max(short, least_lines)]).decode(errors="replace")


def _with_uneven_rows(even: pa.Table, uneven: dict[int, list[str]]) -> Sheet:
    width, total = even.num_columns, even.num_rows + len(uneven)
    widths = np.full(total, width)
    if uneven:
        places = list(uneven)
        widths[places] = [
            len(row) if any(map(str.strip, row[width:])) else min(len(row), width) for row in uneven.values()
        ]
        padded = [[row[place] if place < len(row) else "" for row in uneven.values()] for place in range(width)]
        order = np.argsort(np.concatenate([np.delete(np.arange(total), places), places]), kind="stable")
        even = pa.concat_tables([even, pa.table(padded, schema=even.schema)]).take(order)
    return Sheet(trimmed_frame(even), widths)


def trimmed_frame(table: pa.Table) -> pd.DataFrame:
    def trimmed(chunk: pa.Array) -> pa.Array:
        # Line breaks stay for now, so that lines can still be counted.
        return pc.ascii_trim(chunk, " \t") if holds_any(chunk, b" \t") else chunk

    columns = [pa.chunked_array(list(map(trimmed, column.chunks)), column.type) for column in table.columns]
    return pa.table(columns, names=[str(place) for place in range(len(columns))]).to_pandas()


def _check_quotes(sheet: Sheet, cells: pd.Series, delimiter: str, unpaired: bool) -> None:
    """A quotation mark left open swallows the following rows into one cell."""
    whole_row = f"(?:{_BREAK})(?:[^\r\n{delimiter}]*[{delimiter}]){{{min(sheet.cells.shape[1] - 1, 20)}}}[^\r\n]*"
    swallowed = cells[cells.str.contains(whole_row if unpaired else whole_row * 2)]
    if len(swallowed):
        raise InputError(
            f"Line {sheet.line(swallowed.index[0])} opens a quotation mark and does not close it, "
            "so the lines below run into one cell. Close it or remove it."
        )
