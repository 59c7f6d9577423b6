"""Lines with more or fewer fields than the table has columns."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import counted
from biopsybench.tables.findings import about_rows
from biopsybench.tables.numbers import WRITTEN
from biopsybench.tables.schema import Finding
from biopsybench.tables.sheet import Sheet

_ANY_NUMBER = "0"


def check_widths(sheet: Sheet, cells: pd.DataFrame, header: list[str] | None) -> list[Finding]:
    """Refuse the uneven lines among `cells`, unless they plainly just leave out their last, empty fields."""
    width, widths = cells.shape[1], sheet.widths[cells.index]
    needed = max(place for place, name in enumerate(header, 1) if name) if header else width
    short = widths < needed
    # A program that leaves them out does so more than once. A lone short line may have been cut.
    doubtful = _may_have_slid(cells, widths, needed) if 1 < short.sum() < len(cells) else short
    if len(wrong := cells.index[doubtful | (widths > width)]):
        others = f" ({counted(len(wrong) - 1, 'later line')} too)" if len(wrong) > 1 else ""
        advice = " If only its last cells are empty, open the file in a spreadsheet and save it as .xlsx."
        raise InputError(
            f"Line {sheet.line(wrong[0])} has {counted(sheet.widths[wrong[0]], 'field')} where the table has {width}"
            f"{others}. Look for rows that ran together or a separator too many or too few, then correct the file."
            + (advice if sheet.widths[wrong[0]] < needed else "")
        )
    message = "Some lines stop before the last columns, which are read as empty there."
    return about_rows(message, np.flatnonzero(short) + 1)


def _may_have_slid(cells: pd.DataFrame, widths: np.ndarray, needed: int) -> np.ndarray:
    """Had a line lost a field further up, its last one would be one that a later column could hold."""
    slid, later, is_free_text = np.zeros(len(cells), bool), set[str](), False
    for width in range(needed, widths.min() - 1, -1):
        reaching = np.flatnonzero(widths >= width)
        own, is_last = _likenesses(cells.iloc[reaching, width - 1]), widths[reaching] == width
        is_unique = _is_unique_word(own)
        slid[reaching] |= is_last & (own.isin(later) | (is_unique & is_free_text)).to_numpy()
        later |= set(own)
        is_free_text |= (is_unique & (own != "")).any()
    return slid


def _likenesses(cells: pd.Series) -> pd.Series:
    return cells.str.lower().mask(cells.str.fullmatch(WRITTEN), _ANY_NUMBER)


def _is_unique_word(likenesses: pd.Series) -> pd.Series:
    return ~likenesses.duplicated(keep=False) & (likenesses != _ANY_NUMBER)
