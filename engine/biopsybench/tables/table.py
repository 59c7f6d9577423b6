"""A file's table as named columns of text, before anything has been made of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables.numbers import DecimalMark, decimal_mark
from biopsybench.tables.scanning import Scan, scan_column
from biopsybench.tables.schema import Finding
from biopsybench.tables.vocabulary import name_key

OnProgress = Callable[[float], object]
"""Is told the share of a step that is done, from 0 to 1."""

# No sheet can have this name.
ALL_SHEETS = "*"

_CELLS_FOR_DECIMAL_MARK = 40_000
_BLOCKS = 4


def ignore_progress(share: float) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Table:
    """Cells are trimmed text, indexed by `row` from 1. They may identify patients, so a Table is never stored."""

    name: str
    cells: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    unnamed: frozenset[str] = frozenset()
    """The columns that a header left without a name."""
    lines: np.ndarray | None = None
    """How far each row lies below the header, counting what was skipped. None for a format that skips nothing."""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    _scans: dict[DecimalMark | None, dict[str, Scan]] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def column(self, wanted: str) -> str:
        """Return the name of the column that the user gave by name, in any letter case, or by position from 1."""
        wanted = wanted.strip()
        if wanted in self.cells.columns:
            return wanted
        key = name_key(wanted).replace(" ", "")
        alike = [name for name in self.names if name_key(name).replace(" ", "") == key]
        if len(alike) == 1:
            return alike[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return self.names[int(wanted) - 1]
        raise InputError(
            f"There is no column '{wanted}'. Give a position from 1 to {len(self.names)}, "
            f"or one of {quoted(self.names, 40)}."
        )

    @cached_property
    def decimal(self) -> DecimalMark | None:
        rows = max(2, _CELLS_FOR_DECIMAL_MARK // (_BLOCKS * self.cells.shape[1]))
        starts = range(0, len(self.cells), max(rows, len(self.cells) // _BLOCKS))
        columns = [pa.array(cells.array) for _, cells in self.cells.items()]
        sample = [cell for cells in columns for start in starts for cell in cells[start : start + rows].to_pylist()]
        return decimal_mark(pd.Series(sample, dtype=str))

    def scans(self, decimal: DecimalMark | None = None, on_progress: OnProgress = ignore_progress) -> dict[str, Scan]:
        """Look through every column, once, however often the user changes the roles."""
        mark = decimal or self.decimal
        if mark not in self._scans:
            scans = {}
            for done, name in enumerate(self.names, 1):
                scans[name] = scan_column(name, self.cells[name], mark)
                on_progress(done / len(self.cells.columns))
            self._scans[mark] = scans
        return self._scans[mark]
