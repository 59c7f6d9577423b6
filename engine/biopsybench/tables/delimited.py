"""Delimited text to a sheet of cells. chardet decides the encoding and CleverCSV the dialect."""

import re

import chardet
import clevercsv
import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.tables.long_text import chunks, holds_any
from biopsybench.tables.sheet import BREAK, Sheet, split, top_lines
from biopsybench.tables.table import OnProgress

# CleverCSV is slow on long text, but must see past any titles.
_SAMPLE_CHARACTERS = 20_000
_LEAST_SAMPLE_LINES = 8


def as_utf8(content: bytes) -> tuple[bytes, str]:
    """Return the text in UTF-8, and the encoding that it had."""
    # An accent may first occur on the last line.
    detected = chardet.detect(content, max_bytes=len(content) or 1, prefer_superset=False)
    if (encoding := detected["encoding"]) is None:
        mime = str(detected["mime_type"])
        kind = "a picture" if mime.startswith("image/") else "a PDF" if mime.endswith("/pdf") else "in another format"
        raise InputError(f"This file is {kind}, not a table that can be read. Save the table as CSV or .xlsx.")
    if encoding == "ascii":
        return content, "UTF-8"
    return content.decode(encoding, errors="replace").removeprefix("\ufeff").encode(errors="replace"), encoding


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


def _sample(content: bytes) -> str:
    lines = top_lines(content)
    short = int(np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS))
    return "\n".join(lines[: max(short, _LEAST_SAMPLE_LINES)])


def _check_quotes(sheet: Sheet, cells: pd.Series, delimiter: str, unpaired: bool) -> None:
    """A quotation mark left open swallows the following rows into one cell."""
    whole_row = f"(?:{BREAK})(?:[^\r\n{delimiter}]*[{delimiter}]){{{min(sheet.cells.shape[1] - 1, 20)}}}[^\r\n]*"
    swallowed = cells[cells.str.contains(whole_row if unpaired else whole_row * 2)]
    if len(swallowed):
        raise InputError(
            f"Line {sheet.line(swallowed.index[0])} opens a quotation mark and does not close it, "
            "so the lines below run into one cell. Close it or remove it."
        )
