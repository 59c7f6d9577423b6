"""Dates, in whichever order the file writes them."""

import pandas as pd

from biopsybench.tables.choices import DateOrder, OpenQuestion, Question
from biopsybench.tables.scanning import Scan

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|(?:19|20)\d\d-[01]\d"
RUN_TOGETHER = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})"
_WORDED = rf"\d{{1,2}}[ .-]*{_MONTH}[ .,-]*\d{{2,4}}|{_MONTH}\.? \d{{1,2}},? \d{{4}}"
_CLOCK = r"[T ]\d{1,2}:\d{2}.*"
DATE = rf"(?i)(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_WORDED})(?:{_CLOCK})?"
# A spreadsheet's day numbers, from 1968 to 2064.
_SERIALS = (25_000, 60_000)


def read_dates(scan: Scan, order: DateOrder | None) -> pd.Series:
    """Return a date for each of the scan's values, NaT where there is none."""
    text = scan.values.str.replace(_CLOCK, "", regex=True)
    days = pd.Series(pd.NaT, index=text.index, dtype="datetime64[us]")
    serial = pd.Series(scan.numbers).between(*_SERIALS)
    days[serial] = pd.Timestamp("1899-12-30") + pd.to_timedelta(scan.numbers[serial] // 1, unit="D")
    unmistakable = text.str.fullmatch(rf"(?i){_YEAR_FIRST}|{_WORDED}|{RUN_TOGETHER}")
    days[unmistakable] = _parsed(text[unmistakable], day_first=False)
    year_last = text.str.fullmatch(_YEAR_LAST)
    if year_last.any():
        day_first = (order or _order(scan.name, text[year_last])) == "day-first"
        days[year_last] = _parsed(text[year_last], day_first)
    return days


def _parsed(text: pd.Series, day_first: bool) -> pd.Series:
    return pd.to_datetime(text, format="mixed", dayfirst=day_first, errors="coerce")


def _order(name: str, text: pd.Series) -> DateOrder:
    first, second = (text.str.split(r"[-/.]", regex=True).str[place].astype(int).max() > 12 for place in (0, 1))
    if first != second:
        return "day-first" if first else "month-first"
    question = Question(
        f"The dates in '{name}' do not show whether the day or the month comes first. Which is it?",
        "dates",
        {"day-first": "The day, as in 31/01/2024", "month-first": "The month, as in 01/31/2024"},
    )
    raise OpenQuestion(question, "Answer with --dates day-first or --dates month-first.")
