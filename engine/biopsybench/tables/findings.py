"""Findings that name their rows."""

from collections.abc import Sequence
from typing import Any, Literal

from biopsybench.prose import counted, listing
from biopsybench.tables.schema import Finding

_ROWS_KEPT = 1000
# A rarer name of a category could single a woman out.
FEWEST_NAMED = 5


def rows_text(rows: Any, most: int = 6) -> str:
    more = [f"{len(rows) - most:,} more"] if len(rows) > most else []
    return f"{'row' if len(rows) == 1 else 'rows'} {listing([*rows[:most], *more])}"


def about_rows(
    message: str, rows: Any, column: str | None = None, level: Literal["warning", "note"] = "warning"
) -> list[Finding]:
    """Return a finding that ends with its rows, or none if there are no rows."""
    if len(rows) == 0:
        return []
    kept: Sequence[int] = [int(row) for row in rows[:_ROWS_KEPT]]
    return [Finding(message=f"{message} See {rows_text(rows)}.", column=column, rows=tuple(kept), level=level)]


def left_out(reason: str, rows: Any, column: str, public_reason: str = "") -> list[Finding]:
    """A report gives `public_reason`, where `reason` quotes single rows."""
    found = about_rows(f"Left out {counted(len(rows), 'row')} with {reason}.", rows, column)
    return [finding.model_copy(update={"excluded": (len(rows), public_reason or reason)}) for finding in found]
