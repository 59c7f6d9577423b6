"""Tables out, in a form that no spreadsheet will run."""

import re
from typing import Any

import pandas as pd

# A signed number is left alone: it cannot be a formula, and it should stay a number.
_FORMULA = re.compile(r"(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")


def to_csv(frame: pd.DataFrame) -> bytes:
    """Return the frame as CSV without its index. Text that would start a formula gains a leading apostrophe."""
    safe = frame.rename(columns=_as_text)
    for place, (_, values) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(values):
            risky = {value: _as_text(value) for value in values.unique() if _as_text(value) is not value}
            if risky:
                safe.isetitem(place, values.astype(object).replace(risky))
    text = safe.to_csv(index=False, lineterminator="\r\n")
    # Excel reads accents as UTF-8 only after a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(value: Any) -> Any:
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value
