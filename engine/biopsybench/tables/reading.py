"""Any supported file to a Table. The content decides the format, since extensions often mislead."""

import re
from dataclasses import replace
from pathlib import Path

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from biopsybench.errors import InputError
from biopsybench.tables import limits
from biopsybench.tables.layout import find_table
from biopsybench.tables.naming import named_table
from biopsybench.tables.schema import Finding
from biopsybench.tables.sheet import trimmed_frame
from biopsybench.tables.table import OnProgress, Table, ignore_progress
from biopsybench.tables.workbooks import read_workbook

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_TEXTS = {
    r"\{\\rtf": "a text document",
    r"<[!?a-z]": "a web page or XML",
    r'\[?\s*\{\s*"': "JSON",
}


def read_table(
    source: Path | str | bytes,
    name: str | None = None,
    *,
    sheet: str | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Table:
    """Read a path or a file's bytes. `sheet` is a name, a position from 1, or "*" for all. Default: the fullest."""
    if isinstance(source, bytes):
        content = source
    else:
        name = name or Path(source).name
        with Path(source).open("rb") as file:
            limits.check_size(Path(source).stat().st_size)
            content = file.read(limits.MAX_BYTES + 1)
    limits.check_size(len(content))
    name = name or "table"
    if content.startswith(_WORKBOOKS):
        return read_workbook(name, content, sheet, on_progress)
    if content.startswith(b"PAR1"):
        return _read_parquet(name, content)
    return _read_text(name, content, on_progress)


def _read_text(name: str, content: bytes, on_progress: OnProgress) -> Table:
    from biopsybench.tables.delimited import as_utf8, read_sheet

    content, encoding = as_utf8(content)
    if not content or content.isspace():
        raise InputError("The file is empty. Save the table again, and check that it has a row for each case.")
    top = content[:100_000].decode(errors="replace")
    for start, kind in _OTHER_TEXTS.items():
        if re.match(rf"(?i)\s*{start}", top):
            raise InputError(f"This file is {kind}, not a table. Open it in a spreadsheet and save it as CSV or .xlsx.")
    if re.search(r"(?i)(^|[\r\n])[ \t]*@relation\b", top):
        table = _read_arff(name, "\n".join(content.decode().splitlines()))
    else:
        table = find_table(name, read_sheet(content, on_progress))
    if encoding.lower().startswith("utf"):
        return table
    # Older encodings do not announce themselves, and a few accents are little to go on.
    message = f"The text was read as {encoding}. If accents look wrong, save the file as CSV UTF-8 or .xlsx."
    return replace(table, findings=(*table.findings, Finding(message=message)))


def _read_arff(name: str, text: str) -> Table:
    try:
        loaded = arff.loads(text, return_type=arff.DENSE_GEN)
        header = [attribute for attribute, _ in loaded["attributes"]]
        rows = []
        for row in loaded["data"]:
            rows.append(["" if cell is None else str(cell).strip() for cell in row])
            limits.check_shape(len(rows), len(header))
    except arff.ArffException as error:
        raise InputError(f"The ARFF file is not well formed: {error} Correct that line.") from None
    return named_table(name, pd.DataFrame(rows, dtype=str), header, [])


def _read_parquet(name: str, content: bytes) -> Table:
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(pa.BufferReader(content))
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        limits.check_unpacked(sum(metadata.row_group(each).total_byte_size for each in range(metadata.num_row_groups)))
        # One long text repeated in every row is small in the file, so it is measured before it is spread out.
        file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=metadata.schema.names)
        table = file.read()
        limits.check_unpacked(sum(_spread_size(chunk) for column in table.columns for chunk in column.chunks))
        text = [pc.fill_null(pc.cast(column, pa.large_string()), "") for column in table.columns]
    except (pa.ArrowException, OSError):
        raise InputError(
            "The Parquet file is damaged, or its cells hold lists or other nested values. Save a flat table again."
        ) from None
    return named_table(name, trimmed_frame(pa.table(text, names=table.column_names)), table.column_names, [])


def _spread_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return chunk.nbytes
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
