"""A name for each of a table's columns: the header's, a public file's documented one, or its position."""

import re

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables import limits
from biopsybench.tables.scanning import tidied
from biopsybench.tables.schema import Finding
from biopsybench.tables.table import Table
from biopsybench.tables.vocabulary import HEADERLESS, is_filled, value_key

NO_ROWS = "The file has no rows of data. Check that it was saved whole, with a row for each case."
_ROWS_JUDGED = 60


def named_table(name: str, cells: pd.DataFrame, header: list[str] | None, findings: list[Finding]) -> Table:
    """Drop the columns that have neither a name nor a value, and give the others distinct names."""
    limits.check_shape(*cells.shape)
    if cells.empty:
        raise InputError(NO_ROWS)
    given = tidied(pd.Series(header or [""] * cells.shape[1], dtype=str)).tolist()
    kept = [place for place, each in enumerate(given) if each or (cells.iloc[:, place] != "").any()]
    cells, given = cells.iloc[:, kept], [given[place] for place in kept]
    if header is None:
        given, finding = _documented_names(cells)
        findings = [*findings, finding]
    names: dict[str, str] = {}
    for place, each in enumerate(given, 1):
        unique = each or f"column {place}"
        while unique in names:
            unique = f"{unique} ({place})"
        names[unique] = each
    if renamed := [unique for unique, each in names.items() if each and unique != each]:
        message = f"Some columns share a name, so the later ones are called {quoted(renamed)}."
        findings = [*findings, Finding(message=message, level="warning")]
    cells = cells.set_axis(list(names), axis=1).set_axis(pd.RangeIndex(1, len(cells) + 1, name="row"))
    unnamed = frozenset(unique for unique, each in names.items() if header and not each)
    return Table(name, cells, tuple(findings), unnamed)


def _documented_names(cells: pd.DataFrame) -> tuple[list[str], Finding]:
    numbered = int(len(cells) > 3 and counts_up(cells.iloc[:_ROWS_JUDGED, 0].tolist()))
    for known in HEADERLESS:
        if len(known.names) == cells.shape[1] - numbered:
            rows = cells.iloc[:_ROWS_JUDGED, numbered:].to_numpy().tolist()
            lines = [",".join(value_key(cell) if is_filled(cell) else "" for cell in row) for row in rows]
            if sum(bool(re.fullmatch(known.row, line)) for line in lines) >= 0.8 * len(lines):
                message = f"The file has no header. It looks like {known.title}, so its columns have that file's names."
                return [*["row"] * numbered, *known.names], Finding(message=message)
    return [""] * cells.shape[1], Finding(message="The file has no header, so its columns are named by position.")


def counts_up(cells: list[str]) -> bool:
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))
