"""Delimited text to a sheet of cells. chardet decides the encoding and CleverCSV the dialect."""

import csv
import io
import re
from collections import Counter
from itertools import islice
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
from biopsybench.tables.table import OnProgress, ignore_progress

_SAMPLE_LINES = 150
_SAMPLE_CHARACTERS = 20_000
_BLOCK_BYTES = 8 * limits.MB


class Sheet(NamedTuple):
    """Every line as a row, cut or padded to the usual number of fields."""

    cells: pd.DataFrame
    widths: np.ndarray
    """How many fields each row had."""

    def line(self, place: int) -> int:
        """Return the line on which a row starts. A cell may hold line breaks."""
        return place + 1 + sum(int(cells.str.count("\n").sum()) for _, cells in self.cells.iloc[:place].items())


def decode(content: bytes) -> str:
    detected = chardet.detect(content, max_bytes=len(content), prefer_superset=True)
    if detected["encoding"] is None:
        kind = "a picture" if str(detected["mime_type"]).startswith("image/") else f"of type {detected['mime_type']}"
        raise InputError(f"This file is {kind}, not a table. Use a CSV, Excel, OpenDocument, ARFF or Parquet file.")
    text = content.decode(detected["encoding"], errors="replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_sheet(text: str, on_progress: OnProgress) -> Sheet:
    sample = _sample(text)
    # A spreadsheet that opened the file as one column saves each line as one quoted cell.
    if all(re.fullmatch(r'("([^"]|"")*")?\s*', line) for line in sample.split("\n")):
        text = re.sub(r'(?m)^"(.*)"[ \t]*$', r"\1", text).replace('""', '"')
        sample = _sample(text)
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|", " "])
    if dialect is None or not dialect.delimiter:
        raise InputError(
            "No columns were found in this file. Save it as a table, with commas, semicolons or tabs between the cells."
        )
    delimiter, quote = dialect.delimiter, "'" if dialect.quotechar == "'" else '"'
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$| +(?= )", "", text)
    elif f"{delimiter} {quote}" in sample:
        text = text.replace(f"{delimiter} {quote}", delimiter + quote)
    sheet = split(text, delimiter, quote, "\\" if dialect.escapechar == "\\" else None, on_progress)
    if quote in text:
        _check_quotes(sheet, delimiter, unpaired=text.count(quote) % 2 == 1)
    return sheet


def split(
    text: str, delimiter: str, quote: str = '"', escape: str | None = None, on_progress: OnProgress = ignore_progress
) -> Sheet:
    def fields(lines: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(lines), delimiter=delimiter, quotechar=quote, escapechar=escape))

    csv.field_size_limit(limits.MAX_BYTES)
    usual = Counter(len(row) for row in fields(_sample(text, least=_SAMPLE_LINES)) if len(row) > 1)
    width = max(usual, key=lambda each: (usual[each], each), default=1)
    limits.check_shape(0, width)
    uneven: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = fields(row.text)[0]
        return "skip" if len(uneven) * width <= limits.MAX_CELLS and len(uneven) <= limits.MAX_ROWS else "error"

    content = text.encode()
    names = [str(place) for place in range(width)]
    options = (
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quote,
            escape_char=escape or False,
            newlines_in_values=quote in text,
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
            on_progress(min(1.0, len(batches) * _BLOCK_BYTES / len(content)))
    except pa.ArrowInvalid:
        limits.check_shape(len(uneven), width)
        raise InputError(
            f"The row after line {rows:,} never ends, as if a quotation mark were left open. Close it or remove it."
        ) from None
    return _with_uneven_rows(pa.Table.from_batches(batches, reader.schema), uneven)


def _sample(text: str, least: int = 8) -> str:
    lines = [line[0] for line in islice(re.finditer(r".*\n?", text), _SAMPLE_LINES)]
    short = int(np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS))
    return "".join(lines[: max(short, least)])[: 100 * least * limits.MAX_COLUMNS // 8]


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
    # Line breaks stay for now, so that lines can still be counted.
    columns = [pc.utf8_trim(column, " \t\u00a0\x00").combine_chunks() for column in table.columns]
    return pa.table(columns, names=[str(place) for place in range(len(columns))]).to_pandas()


def _check_quotes(sheet: Sheet, delimiter: str, unpaired: bool) -> None:
    """A quotation mark left open swallows the following rows into one cell."""
    whole_row = f"\n(?:[^\n{delimiter}]*[{delimiter}]){{{min(sheet.cells.shape[1] - 1, 20)}}}[^\n]*"
    for _, cells in sheet.cells.items():
        broken = cells[cells.str.contains("\n", regex=False)]
        swallowed = broken[broken.str.contains(whole_row if unpaired else whole_row * 2)]
        if len(swallowed):
            raise InputError(
                f"Line {sheet.line(swallowed.index[0])} opens a quotation mark and does not close it, "
                "so the lines below run into one cell. Close it or remove it."
            )
