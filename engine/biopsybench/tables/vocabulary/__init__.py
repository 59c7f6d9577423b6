"""What the field calls things. The words are in the TOML files beside this one; here they are loaded and looked up."""

import re
import tomllib
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from biopsybench.tables.numbers import PLAIN
from biopsybench.tables.schema import Scale, Words

Subject = Literal["diagnosis", "nodes", "prognosis"]
Meaning = Literal[
    "input", "outcome", "event", "time", "assessment", "possible assessment", "opinion",
    "patient", "record number", "full name", "name", "birth date", "contact detail", "identifier", "row number",
    "possible identifier", "lesion", "side", "view", "site", "date", "other date", "path", "free text", "acquisition",
]  # fmt: skip


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not "\u0300" <= each <= "\u036f")


def name_key(name: str) -> str:
    """Return a column name as lower-case words: "PatientID" and "patient_id" are both "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _unaccented(name).replace("#", " no "))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def value_key(cell: str) -> str:
    """Return what the spellings of one value share: "Ill-defined." and "ILL_DEFINED", or "4" and "4.0"."""
    text = _unaccented(cell).casefold().strip()
    if re.fullmatch(PLAIN, number := text.replace(",", "."), re.ASCII):
        return f"{float(number) + 0:.15g}"
    return re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])", " ", text).rstrip(". ") or text


def _by_spelling(levels: dict[str, tuple[str, ...]]) -> dict[str, str]:
    return {value_key(each): label for label, others in levels.items() for each in (label, *others)}


class Term(BaseModel, frozen=True, extra="forbid"):
    key: str = ""
    names: tuple[str, ...] = ()
    means: Meaning = "input"
    subject: Subject = "diagnosis"
    leaks: tuple[Subject, ...] = ()
    unless: str = ""
    yes: Literal["positive", "negative", "either"] = "positive"
    endpoint: str = ""
    unit: str = ""
    scale: Scale | None = None
    range: tuple[float, float] | None = None
    levels: dict[str, tuple[str, ...]] = {}
    broad: str = ""
    """A level that says nothing more beside a more exact one."""
    ordered: bool = False
    imaging: bool = False
    cytology: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(self.names).replace(" ", " ?"))

    @cached_property
    def spellings(self) -> dict[str, str]:
        return _by_spelling(self.levels)

    def label(self, cell: str) -> str | None:
        """Return the word for a cell. Several descriptors in one cell are joined by "+", in a fixed order."""
        key = value_key(cell)
        if key in self.spellings or self.ordered or not self.levels:
            return self.spellings.get(key)
        words = sorted((each for each in self.spellings if not each.isdigit()), key=len, reverse=True)
        *parts, last = re.split(rf"\b({'|'.join(map(re.escape, words))})\b", key)
        if not parts or not re.fullmatch(r"([ &+/,;-]|and)*", "".join([*parts[::2], last])):
            return None
        found = {self.spellings[each] for each in parts[1::2]}
        found = found - {self.broad} or found
        return " + ".join(label for label in self.levels if label in found)


class Outcomes(BaseModel, frozen=True, extra="forbid"):
    positive: frozenset[str]
    negative: frozenset[str]
    codes: dict[str, str] = {}
    words: Words = Words()


class Assessments(BaseModel, frozen=True, extra="forbid"):
    prefix: str
    opinions: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]

    @cached_property
    def spellings(self) -> dict[str, str]:
        return _by_spelling(self.categories)

    def category(self, cell: str) -> str | None:
        key = re.sub(f"^(?=[a-z]){self.prefix}|[类级]$", "", value_key(cell))
        start, *description = re.split(r" ?[(:=] ?| [-–] | (?=[a-z]{4})", key, maxsplit=1)
        # "4 - suspicious" is 4, but "4 - 5" is not, and neither is "benign versus malignant".
        described = len(start) <= 4 and not re.match(r"c?\d[abc]?$", "".join(description))
        return self.spellings.get(value_key(key)) or (self.spellings.get(value_key(start)) if described else None)


class Values(BaseModel, frozen=True, extra="forbid"):
    missing: tuple[str, ...]
    sentinels: tuple[float, ...]
    summaries: str
    dressing: str
    unbiopsied: str
    units: str
    yes: frozenset[str]
    no: frozenset[str]
    scales: tuple[tuple[str, ...], ...]
    synonyms: dict[str, str]
    outcomes: dict[str, Outcomes]
    assessments: dict[Scale, Assessments]


class Headerless(BaseModel, frozen=True, extra="forbid"):
    title: str
    row: str
    names: tuple[str, ...]


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


TERMS = {key: Term(key=key, **entry) for key, entry in _load("columns").items()}
VALUES = Values(**_load("values"))
HEADERLESS = [Headerless(**entry) for entry in _load("headerless").values()]
UNKNOWN = Term()
# No name in the vocabulary is longer, and the patterns need not be run over an essay.
_LONGEST_NAME = 100


def term_for(name: str) -> Term:
    if len(name) > _LONGEST_NAME:
        return UNKNOWN
    keys = dict.fromkeys([name_key(re.sub(r"[(\[].*?[)\]]", " ", name)), name_key(name)])
    terms = [next((term for term in TERMS.values() if term.pattern.fullmatch(key)), UNKNOWN) for key in keys]
    # "Survival" is an event, but "Survival (months)" is a time.
    return max(terms, key=lambda term: (term.means == "time", term is not UNKNOWN))


def is_filled(cell: str) -> bool:
    return cell != "" and cell.lower() not in VALUES.missing
