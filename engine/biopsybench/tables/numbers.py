"""Numbers as people write them: either decimal mark, thousands marks, a unit after the number."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from biopsybench.tables.long_text import chunks, empty_as_null

DecimalMark = Literal["point", "comma"]

# Not \d, which also matches digits that Arrow cannot convert.
PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_LEAD = r"[+-]?[1-9][0-9]{0,2}"
_COMMA_THOUSANDS = rf"{_LEAD}(?:,[0-9]{{3}})+(?:\.[0-9]+)?"
_POINT_THOUSANDS = rf"{_LEAD}(?:\.[0-9]{{3}})+(?:,[0-9]+)?"
_SPACED_THOUSANDS = rf"{_LEAD}(?:[ '’][0-9]{{3}})+(?:[.,][0-9]+)?"
_DECIMAL_COMMA = r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?"
# 1,234 and 1.234 are a little over one in some countries, and over a thousand in others.
EITHER_COMMA = rf"{_LEAD},[0-9]{{3}}"
EITHER_POINT = rf"{_LEAD}\.[0-9]{{3}}"
WRITTEN = "|".join([PLAIN, _COMMA_THOUSANDS, _POINT_THOUSANDS, _SPACED_THOUSANDS, _DECIMAL_COMMA])


def to_floats(text: pd.Series) -> np.ndarray:
    """Convert plain numbers, with NaN for "". Raises `pyarrow.ArrowInvalid` on anything else."""
    numbers = [pc.cast(empty_as_null(chunk), pa.float64()) for chunk in chunks(text)]
    return pa.chunked_array(numbers, pa.float64()).to_numpy()


def decimal_mark(cells: pd.Series) -> DecimalMark | None:
    """Return the mark that the cells show beyond doubt, if they show one."""
    telling = cells[cells.str.fullmatch(WRITTEN) & ~cells.str.fullmatch(f"{EITHER_COMMA}|{EITHER_POINT}")]
    commas = telling.str.fullmatch(r"[^,]*,[^,.]+").sum()
    points = telling.str.fullmatch(r"[^.]*\.[^,.]+").sum()
    # One or two commas may be slips, which must not turn every 1.234 into a thousand.
    if commas > max(points, 2):
        return "comma"
    return "point" if points > commas else None


def plain_numbers(text: pd.Series, mark: DecimalMark | None) -> pd.Series:
    """Rewrite every number with a decimal point and nothing else. Other text stays as it is."""
    spaced = text.str.fullmatch(_SPACED_THOUSANDS)
    by_comma = text.str.fullmatch(_COMMA_THOUSANDS) & ~(text.str.fullmatch(EITHER_COMMA) & (mark != "point"))
    by_point = text.str.fullmatch(_POINT_THOUSANDS) & ~(text.str.fullmatch(EITHER_POINT) & (mark != "comma"))
    for grouped, separator in ((spaced, "[ '’]"), (by_comma, ","), (by_point, r"\.")):
        if grouped.any():
            text = text.mask(grouped, text.str.replace(separator, "", regex=True))
    return text.mask(text.str.fullmatch(_DECIMAL_COMMA), text.str.replace(",", "."))
