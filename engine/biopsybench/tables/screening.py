"""Which columns must not be inputs: those that identify a person, say nothing, or give the answer away."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from biopsybench.tables.dates import DATE, RUN_TOGETHER
from biopsybench.tables.inputs import holds_numbers
from biopsybench.tables.outcomes import Outcome, holds_diagnoses
from biopsybench.tables.scanning import Scan
from biopsybench.tables.vocabulary import UNKNOWN

_SAMPLE = 2000
_MOST_CATEGORIES = 200
# With fewer cases, a harmless column can match the outcome by chance.
_LEAST_CASES_OF_A_CLASS = 10

_PERSONAL = {
    "full name": "names",
    "name": "names",
    "birth date": "birth dates",
    "contact detail": "contact details",
    "record number": "record numbers",
    "patient": "patient identifiers",
}
_CAPITAL = "[A-ZÀ-ÞĀ-žА-Я]"
_NAME = f"{_CAPITAL}[A-Za-zÀ-žА-яё'’-]+"
_PERSONAL_VALUES = {
    "contact details": r"[^@ ]+@[^@ ]+\.[a-z]+|\+\d[\d ()-]{8,}",
    "record numbers": r"\d{3}-\d{2}-\d{4}|\d{3} \d{3} \d{4}|(?i:mrn)[ -]?\d+",
    "names": rf"(?:(?:Mrs|Ms|Miss|Dr)\.? )?{_NAME},? (?:[A-Z]\.? )?{_NAME}|{_NAME}\^{_NAME}.*"
    rf"|{_NAME},? (?:{_CAPITAL}\. ?)+|(?:{_CAPITAL}\. ?)+{_NAME}",
}
_MEASURED = r"(?i)[\d.,]+ ?(?:[mc]m|(?:[mc]m)? ?[x×*] ?[\d.,]+.*)"
_PATH = r"(?i).*\.(?:png|jpe?g|tiff?|bmp|pgm|dcm|nii|gz|svs|pdf|npy)|(?:[a-z]:\\|\\\\|/|https?://)\S.*[/\\].*"


class Exclusion(NamedTuple):
    reason: str
    """Completes "… is left out: it"."""
    keep: Literal["cells", "pseudonyms", "nothing"] = "cells"
    level: Literal["privacy", "warning", "note"] = "note"


_IDENTIFIER = Exclusion("is an identifier", "pseudonyms")
_ROW_NUMBER = Exclusion("numbers the rows", "nothing")
_FILE_PATH = Exclusion("holds file names", "nothing")
_FREE_TEXT = Exclusion("is free text", "nothing")
_DATE = Exclusion("holds dates", "nothing")
_FOLLOW_UP = Exclusion("comes from follow-up", level="warning")
OPINION = Exclusion("is a reader's opinion of the outcome", level="warning")
_BY_MEANING = {
    "identifier": _IDENTIFIER,
    "lesion": _IDENTIFIER,
    "row number": _ROW_NUMBER,
    "path": _FILE_PATH,
    "free text": _FREE_TEXT,
    "date": _DATE,
    "other date": _DATE,
    "time": _FOLLOW_UP,
    "event": _FOLLOW_UP,
    "opinion": OPINION,
    "assessment": OPINION,
    "site": Exclusion("names the site"),
    "view": Exclusion("describes the image, not the lesion"),
    "acquisition": Exclusion("describes how the data were prepared, not the lesion"),
}
_LEAKS = {
    "diagnosis": "is known only after the biopsy",
    "nodes": "follows from the node status",
    "prognosis": "comes from follow-up",
}


def _mostly(scan: Scan, pattern: str) -> bool:
    return scan.share(scan.is_word) > 0.5 and scan.some_words.str.fullmatch(pattern).mean() > 0.7


def _is_varied(scan: Scan) -> bool:
    return scan.variety > _MOST_CATEGORIES or scan.variety > max(0.5 * scan.filled, 10)


def _tells_people_apart(scan: Scan) -> bool:
    """Names and codes may recur a few times each, once for every view or visit."""
    return _is_varied(scan) or scan.variety > max(0.1 * scan.filled, 20)


def holds_dates(scan: Scan) -> bool:
    if scan.filled and scan.numbers[scan.is_filled.argmax()] > 19_000_000:
        return bool(scan.values[:_SAMPLE].str.fullmatch(f"({RUN_TOGETHER})?").all())
    return _mostly(scan, DATE)


def personal_content(scan: Scan) -> str | None:
    """Say what the column holds, if it looks like something that identifies a person."""
    if scan.term.means in _PERSONAL:
        return _PERSONAL[scan.term.means]
    if scan.term is not UNKNOWN or not scan.is_word.any() or not _tells_people_apart(scan):
        return None
    return next((what for what, pattern in _PERSONAL_VALUES.items() if _mostly(scan, pattern)), None)


def screen(scan: Scan, outcome: Outcome, unnamed: bool) -> Exclusion | None:
    """Return why the column is no input by default, or None if it is one."""
    if what := personal_content(scan):
        return Exclusion(f"looks like {what}", "nothing", "privacy")
    if not scan.filled:
        return Exclusion("is empty")
    by_content = _by_content(scan, unnamed)
    by_name = _BY_MEANING.get(scan.term.means)
    if outcome.subject in scan.term.leaks:
        by_name = Exclusion(_LEAKS[outcome.subject], level="warning")
    if by_name:
        # Whatever its name, text or a date may identify someone.
        return by_name._replace(keep=by_content.keep) if by_content and by_name.keep == "cells" else by_name
    if by_content:
        return by_content
    if scan.variety == 1 and scan.filled == len(scan.index):
        return Exclusion("is the same in every row")
    if outcome.subject == "diagnosis" and holds_diagnoses(scan):
        return Exclusion("is another diagnosis", level="warning")
    return _gives_away(scan, outcome)


def _by_content(scan: Scan, unnamed: bool) -> Exclusion | None:
    if holds_dates(scan):
        return _DATE
    if _mostly(scan, _PATH):
        return _FILE_PATH
    if scan.term.means == "possible identifier" and _tells_people_apart(scan):
        return _IDENTIFIER
    if not holds_numbers(scan):
        words = scan.some_words
        if _mostly(scan, _MEASURED) and (scan.term.range or _is_varied(scan)):
            return Exclusion("mixes units or dimensions, where one number in one unit is needed", level="warning")
        if _tells_people_apart(scan) and _mostly(scan, r"[A-Za-z]+[_-]?\d{2,}"):
            return _IDENTIFIER
        if _is_varied(scan):
            return _FREE_TEXT if words.str.contains(" ").mean() > 0.3 else _IDENTIFIER
        if words.str.count(" ").mean() >= 5 and scan.variety > 0.5 * scan.filled:
            return _FREE_TEXT
    elif not scan.term.range and len(scan.values) == scan.filled == len(scan.index) >= 5:
        numbers = scan.numbers[:_SAMPLE]
        if (numbers % 1 == 0).all() and len(np.unique(numbers)) == len(numbers):
            if unnamed or (np.diff(numbers) == 1).all():
                return _ROW_NUMBER
            shuffled = np.ptp(numbers) == len(numbers) - 1
            if len(numbers) >= 20 and scan.term is UNKNOWN and (shuffled or np.median(numbers) >= 100_000):
                return _IDENTIFIER
    if unnamed and scan.filled < len(scan.index) / 2:
        return Exclusion("has no name and few values, like notes beside the table", "nothing")
    return None


def _gives_away(scan: Scan, outcome: Outcome) -> Exclusion | None:
    """Find a column that restates the outcome. One that merely separates the classes well is left alone."""
    is_coded = scan.variety <= (2 if holds_numbers(scan) else len(scan.index) / 4) and not scan.term.levels
    if not is_coded and scan.filled == len(scan.index):
        return None
    classes = np.array([np.count_nonzero(outcome.truth == each) for each in (0, 1)])
    filled = classes - np.bincount(outcome.truth[~scan.is_filled[scan.places]] + 1, minlength=3)[1:]
    if classes.min() < _LEAST_CASES_OF_A_CLASS:
        return None
    if filled.min() == 0 and (filled >= np.maximum(classes / 2, _LEAST_CASES_OF_A_CLASS)).any():
        label = outcome.words.positive if filled[1] else outcome.words.negative
        return Exclusion(f"is filled in only for {label} cases, which gives the outcome away", level="warning")
    if is_coded and filled.min() >= _LEAST_CASES_OF_A_CLASS:
        cells = np.bincount(3 * scan.places.astype(int) + outcome.truth + 1, minlength=3 * len(scan.values)).reshape(
            -1, 3
        )[:, 1:]
        by_level = pd.DataFrame(cells).groupby(scan.keys).sum().drop("", errors="ignore")
        if (by_level.min(axis=1) == 0).all():
            return Exclusion("recodes the outcome", level="warning")
    return None
