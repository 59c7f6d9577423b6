"""One pass over a column, after which every decision looks at its distinct values rather than its rows."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa

from biopsybench.tables.long_text import chunks, without
from biopsybench.tables.numbers import EITHER_COMMA, EITHER_POINT, PLAIN, DecimalMark, plain_numbers, to_floats
from biopsybench.tables.vocabulary import UNKNOWN, VALUES, Term, name_key, term_for, value_key

BLANK = "blank"
# An empty cell will not do: in a column of ticks, it is the level that means "no".
NOT_KNOWN = "?"

_UNTICKED = ("", "-")
_SAMPLE = 2000
_CODE = "[A-Za-z][A-Za-z0-9_-]*[0-9]"
# Terminal colours, control characters and the invisible ones that come with pasted text.
_INVISIBLE = "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff]"


@dataclass(frozen=True, eq=False)
class Scan:
    name: str
    term: Term
    cells: pd.Series
    """The column as the file has it."""
    distinct: pd.Series
    """Its different cells; all of them, if they hardly ever repeat."""
    places: np.ndarray
    """Each row's place in `values`."""
    values: pd.Series
    """Tidied text, "" where missing. A value can occur more than once."""
    plain: pd.Series
    """The values that are numbers, written plainly; "" for the others."""
    numbers: np.ndarray
    unit: str = ""
    markers: tuple[str, ...] = ()
    """The missing-value markers that were found."""
    doubtful: str | None = None
    """A number such as 1,234, if nothing shows what its comma means."""

    @property
    def index(self) -> pd.Index:
        return self.cells.index

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.places, minlength=len(self.values))

    @cached_property
    def is_filled(self) -> np.ndarray:
        return ~np.isnan(self.numbers) if self.values is self.plain else (self.values != "").to_numpy()

    @cached_property
    def is_word(self) -> np.ndarray:
        return self.is_filled & np.isnan(self.numbers)

    @cached_property
    def filled(self) -> int:
        return len(self.places) - (0 if self.is_filled.all() else self._count(~self.is_filled))

    @cached_property
    def variety(self) -> int:
        """The number of different values, counted up to a few thousand."""
        numbers = self.numbers[: 2 * _SAMPLE]
        words = self.some_words.str.lower().nunique() if self.is_word.any() else 0
        return len(np.unique(numbers[~np.isnan(numbers)])) + words

    @cached_property
    def some_words(self) -> pd.Series:
        return self.values[: 2 * _SAMPLE][self.is_word[: 2 * _SAMPLE]]

    def _count(self, chosen: np.ndarray) -> int:
        once_each = len(chosen) == len(self.places)
        return int(np.count_nonzero(chosen) if once_each else self.counts[chosen].sum())

    @cached_property
    def keys(self) -> pd.Series:
        """Each value without the accidents of its spelling. This is slow for a column of many values."""
        return self.values.map(value_key)

    @cached_property
    def tally(self) -> dict[str, int]:
        """How many rows hold each key, commonest first."""
        totals = pd.Series(self.counts).groupby(self.keys, sort=False).sum().drop("", errors="ignore")
        return totals.sort_values(ascending=False, kind="stable").to_dict()

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The commonest way that each key is written."""
        order = np.argsort(self.counts, kind="stable")
        written = self.values.where(np.isnan(self.numbers) | bool(self.unit), self.keys)
        return dict(zip(self.keys.iloc[order], written.iloc[order], strict=True))

    @property
    def is_ticked(self) -> bool:
        """Whether the column only ever holds one word, such as "x", or a 1, or is left empty."""
        if self.variety != 1 or self.term.range or not self.distinct.isin(_UNTICKED).any():
            return False
        return bool(self.is_word.any() or (not self.unit and (self.numbers == 1).any()))

    def with_blanks(self) -> "Scan":
        """Return the column with its empty cells as a value of their own."""
        return replace(self, values=self.values.mask(self.distinct.isin(_UNTICKED), BLANK))

    def share(self, chosen: np.ndarray | pd.Series) -> float:
        """Return the share of the filled rows that hold the chosen values."""
        chosen = np.asarray(chosen) & self.is_filled
        return self._count(chosen) / self.filled if chosen.any() else 0

    def rows(self, chosen: np.ndarray | pd.Series) -> np.ndarray:
        chosen = np.asarray(chosen)
        return self.index[chosen[self.places]].to_numpy() if chosen.any() else np.empty(0, int)

    def spread(self, values: pd.Series) -> pd.Series:
        """Turn one entry per value into one per row."""
        if values is self.distinct or values.equals(self.distinct):
            return self.cells
        entries = values if len(values) == len(self.places) else values.take(self.places)
        return entries.set_axis(self.index).rename(self.name)


def scan_column(name: str, cells: pd.Series, mark: DecimalMark | None) -> Scan:
    sample = pa.array(cells.array)[:_SAMPLE]
    # Looking up a million values that hardly ever repeat would cost more than it saves.
    if len(cells) >= _SAMPLE and len(sample.unique()) > 0.85 * _SAMPLE:
        places, values = _every_place(len(cells)), cells.reset_index(drop=True)
    else:
        places, values = _factorised(cells)
    term = term_for(name)
    if term.unless and values[:_SAMPLE].str.contains(term.unless).mean() > 0.5:
        term = UNKNOWN
    found = partial(Scan, name, term, cells, values, places)
    numbers = _floats_if_plain(values, mark)
    if numbers is not None:
        return found(values, values, numbers)
    if len(values) > _SAMPLE:
        # Measurements with a marker here and there need none of the slower searches below.
        top = values[:_SAMPLE]
        markers = tuple(top[is_marker(top)].unique())
        if markers:
            blanked = without(values, markers)
            if (numbers := _floats_if_plain(blanked, mark)) is not None:
                return found(blanked, blanked, numbers, markers=markers)

    # Most cells of a large column are plain numbers or codes such as P123, and need no more work.
    coded = values.str.fullmatch(_CODE).to_numpy()
    if coded.all():
        return found(values, pd.Series(pa.repeat("", len(values)), dtype=str), np.full(len(values), np.nan))
    usual = values.str.fullmatch(PLAIN if mark != "comma" else "[0-9]+").to_numpy()
    unusual = ~usual & ~coded
    words = tidied(values[unusual])
    missing = is_marker(words)
    markers = tuple(words[missing].unique())
    words = words.mask(missing, "")
    bare, unit = _without_unit(words, named_unit(name) or (term.unit if usual.any() else ""))
    doubtful = next(iter(bare[bare.str.fullmatch(EITHER_COMMA)]), None) if mark is None else None
    rewritten = plain_numbers(bare, mark)
    plain = _merged(values.where(usual, ""), unusual, rewritten.where(rewritten.str.fullmatch(PLAIN), ""))
    numbers = to_floats(plain)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    return found(_merged(values, unusual, words), plain, numbers, unit, markers, doubtful)


def _factorised(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """As `pd.factorize`, but with a byte or two for each row where that would take eight."""
    encoded = pa.chunked_array(chunks(cells)).dictionary_encode()
    values = encoded.chunks[-1].dictionary
    places = [chunk.indices.to_numpy() for chunk in encoded.chunks]
    return np.concatenate(places, dtype=np.min_scalar_type(len(values)), casting="unsafe"), pd.Series(values, dtype=str)


@lru_cache(maxsize=1)
def _every_place(rows: int) -> np.ndarray:
    return np.arange(rows)


def tidied(text: pd.Series) -> pd.Series:
    foreign = ~text.str.isascii()
    if foreign.any():
        text = text.mask(foreign, text[foreign].map(lambda each: unicodedata.normalize("NFKC", each).replace("−", "-")))
    if text.str.contains(r"[^!-~ ]|  |^ | $").any():
        text = text.str.replace(_INVISIBLE, "", regex=True).str.replace(r"\s+", " ", regex=True).str.strip()
    return text


def is_marker(text: pd.Series) -> pd.Series:
    # Beside "+", a dash is a result.
    results = text.isin(["+", "++", "+++", "1+", "2+", "3+"]).any()
    return text.str.lower().isin([each for each in VALUES.missing if not (results and each == "-")])


def _floats_if_plain(values: pd.Series, mark: DecimalMark | None) -> np.ndarray | None:
    try:
        if len(values) > _SAMPLE:
            to_floats(values[:_SAMPLE])  # Arrow reads to the end before it reports a word.
        numbers = to_floats(values)
    except pa.ArrowInvalid:
        return None
    spelled_out = (unread := (~np.isfinite(numbers)).sum()) and unread > (values == "").sum()
    return None if spelled_out or (mark == "comma" and values.str.fullmatch(EITHER_POINT).any()) else numbers


def named_unit(name: str) -> str:
    """Return the unit that ends a name such as "size (mm)"."""
    *rest, last = name_key(name).split() or [""]
    return last if rest and len(last) > 1 and re.fullmatch(VALUES.units, last) else ""


def _without_unit(words: pd.Series, expected: str) -> tuple[pd.Series, str]:
    """Take off a unit, if the column has only one: 12 mm must not become 12 beside 1.5 cm, nor under "size (cm)"."""
    measured = words.str.fullmatch(rf"(?i)[+-]?[\d.,]+ ?(?:{VALUES.units})")
    units = words[measured].str.replace(r"^[+-]?[\d.,]+ ?", "", regex=True).str.lower()
    if units.empty or len({re.sub("^y.*|s$", "", unit) for unit in {*units.unique(), expected} - {""}}) != 1:
        return words, ""
    return words.mask(measured, words.str.replace(r"^([+-]?[\d.,]+).*", r"\1", regex=True)), units.max()


def _merged(values: pd.Series, chosen: np.ndarray, replacements: pd.Series) -> pd.Series:
    if not chosen.any():
        return values
    places = np.where(chosen, len(values) + np.cumsum(chosen) - 1, np.arange(len(values)))
    return pd.concat([values, replacements]).take(places).reset_index(drop=True)
