"""An input column as numbers, or as word labels."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import listing, quoted
from biopsybench.tables import limits
from biopsybench.tables.choices import OpenQuestion, Question
from biopsybench.tables.findings import about_rows
from biopsybench.tables.numbers import to_floats
from biopsybench.tables.scanning import BLANK, Scan, named_unit
from biopsybench.tables.schema import Column, Finding, Kind
from biopsybench.tables.vocabulary import VALUES

_FEW_VALUES = 10
# Not 1,234, which has two meanings.
_BOUND = r"(?:0[.,][0-9]+|[0-9]+(?:[.,][0-9]{1,2})?)"
_BAND = re.compile(
    r"(?:(<=?|≤|up to|under|below)|(>=?|≥|over|above))? ?(\d+\.?\d*)(?: ?(?:-|–|to) ?\d+\.?\d*|\+)? ?[a-z]*"
)


class Reading(NamedTuple):
    column: Column
    cells: pd.Series
    """The text to keep for each of the scan's values."""
    findings: list[Finding]


def holds_numbers(scan: Scan) -> bool:
    """A few words among numbers are slips. Among a few codes, a word that recurs is a level of its own."""
    words = scan.share(scan.is_word)
    if words == 0:
        return True
    if scan.term.range or scan.variety - scan.is_word.sum() > _FEW_VALUES:
        return words <= 0.5
    return words <= 0.05 and scan.counts[scan.is_word].max() == 1


def read_input(scan: Scan, kind: Kind | None = None, as_typed: bool = False) -> Reading:
    described = _is_described(scan)
    if scan.is_ticked and not (as_typed or described or kind == "number"):
        column, labels, findings = read_input(scan.with_blanks(), kind or "nominal", as_typed=True)
        message = (
            f"'{scan.name}' only ever holds {quoted(scan.spellings[key] for key in scan.tally)}, "
            f"so an empty cell is a category, '{BLANK}', and not a missing value."
        )
        return Reading(column, labels, [*findings, Finding(message=message, column=scan.name)])
    if kind == "number" or (kind is None and not described and holds_numbers(scan)):
        return read_numbers(scan, bounds=not as_typed)
    if scan.variety > limits.MAX_LEVELS:
        raise InputError(
            f"'{scan.name}' has more than the limit of {limits.MAX_LEVELS:,} categories. Group them, or leave it out."
        )
    labels, findings = (
        _described_labels(scan) if described else _own_labels(scan, {} if as_typed else _yes_and_no(scan))
    )
    present = set(labels) - {""}
    order = _order(present, scan, described)
    kind = kind or ("ordinal" if order else "nominal")
    places = {label: place for place, label in enumerate(scan.term.levels)}
    levels = order or sorted(present, key=lambda label: (places.get(label, len(places)), _natural(label)))
    codes = {cell: label for cell, label in zip(scan.keys, labels, strict=True) if label and cell != label}
    return Reading(Column(name=scan.name, role="input", kind=kind, levels=tuple(levels), codes=codes), labels, findings)


def check_decimal_mark(scan: Scan) -> None:
    if scan.doubtful:
        row = scan.rows(scan.values.str.startswith(scan.doubtful))[0]
        question = Question(
            f"Row {row} gives '{scan.name}' as {scan.doubtful}. Is the comma a decimal mark, or for thousands?",
            "decimal",
            {"comma": "A decimal mark: 1,234 is a little over 1", "point": "Thousands: 1,234 is over a thousand"},
        )
        raise OpenQuestion(question, "Answer with --decimal comma, or with --decimal point for thousands.")


def read_numbers(scan: Scan, guess_sentinels: bool = True, bounds: bool = True) -> Reading:
    if scan.filled and scan.share(scan.is_word) == 1:
        raise InputError(
            f"Row {scan.rows(scan.is_word)[0]} gives '{scan.name}' as {quoted(scan.values[scan.is_word][:1])}, and no "
            "row gives a number. Enter numbers, or choose another column."
        )
    check_decimal_mark(scan)
    scan, findings = _with_bounds(scan) if bounds and scan.is_word.any() else (scan, [])
    low, high = scan.term.range or (-np.inf, np.inf)
    outside = (scan.numbers < low) | (scan.numbers > high)
    sentinel = outside & np.isin(scan.numbers, VALUES.sentinels) if outside.any() else outside
    # Much of a column out of range means that it was rescaled, not mistyped.
    if outside.any() and scan.share(outside & ~sentinel) > 0.2:
        outside = sentinel = np.zeros_like(outside)
    elif guess_sentinels and high > 120:
        sentinel = sentinel | _stands_apart(scan.numbers)
    impossible = outside & ~sentinel
    findings += sentinel_finding(scan, sentinel)
    for fault, chosen in {"not a number": scan.is_word, "impossible": impossible}.items():
        if chosen.any():
            message = f"'{scan.name}' holds {quoted(scan.values[chosen][:50].unique(), 4)}, which is {fault}."
            findings += about_rows(
                f"{message} It is read as missing until you correct it.", scan.rows(chosen), scan.name
            )
    dropped = sentinel | impossible | scan.is_word
    unit = scan.unit or named_unit(scan.name) or scan.term.unit
    column = Column(name=scan.name, role="input", kind="number", unit=unit)
    return Reading(column, scan.plain.mask(dropped, "") if dropped.any() else scan.plain, findings)


def _with_bounds(scan: Scan) -> tuple[Scan, list[Finding]]:
    """Read "<5" as 5 and "90+" as 90. As missing values they would pass for ordinary ones."""
    # Only the cells' own unit will do. The name may be a model's, for a column that is yet to be converted.
    bound = rf"(?i)(?:[<>≤≥]=? ?{_BOUND}|{_BOUND}\+) ?(?:{re.escape(scan.unit)})?"
    bounded = scan.values.str.fullmatch(bound).to_numpy()
    plain = scan.plain.mask(bounded, scan.values[bounded].str.extract(f"({_BOUND})")[0].str.replace(",", "."))
    numbers = np.where(bounded, to_floats(plain), scan.numbers)
    shown = quoted(scan.values[bounded][:50].unique(), 4)
    message = f"'{scan.name}' holds {shown}, which is read as the number itself."
    return replace(scan, plain=plain, numbers=numbers), about_rows(message, scan.rows(bounded), scan.name)


def sentinel_finding(scan: Scan, chosen: np.ndarray) -> list[Finding]:
    codes = listing(f"{each:g}" for each in np.unique(scan.numbers[chosen]))
    message = f"{codes} cannot be a value of '{scan.name}', so it is read as missing."
    return about_rows(message, scan.rows(chosen), scan.name)


def _stands_apart(numbers: np.ndarray) -> np.ndarray:
    """Find the codes for "missing" that lie well outside all of a column's other values."""
    extremes = {np.fmin.reduce(numbers), np.fmax.reduce(numbers)}
    if extremes.isdisjoint(VALUES.sentinels):
        return np.zeros(len(numbers), bool)
    suspect = np.isin(numbers, VALUES.sentinels)
    rest = np.unique(numbers[~suspect & ~np.isnan(numbers)])
    if len(rest) < 2:
        return np.zeros(len(numbers), bool)
    # On a short scale that passes through 0, -1 is the next step down.
    never_negative = rest[0] > 0 or (rest[0] == 0 and len(rest) > 5)
    reach = 4 * np.abs(rest).max()
    return suspect & (((numbers < 0) & never_negative) | (np.abs(numbers) > max(reach, 1)))


def _is_described(scan: Scan) -> bool:
    """Tell whether the column holds the words or codes that the vocabulary has for its name."""
    if not scan.term.levels or scan.variety > limits.MAX_LEVELS:
        return False
    known = scan.values.map(scan.term.label).notna().to_numpy()
    if scan.share(scan.is_word) > 0.5:
        return scan.share(known) >= 0.5
    # Codes from 0, or beyond the last, belong to some other scheme.
    return scan.share(known) > 0 and scan.share(known | np.isin(scan.numbers, [*VALUES.sentinels, 9])) >= 0.95


def _own_labels(scan: Scan, answers: dict[str, str]) -> tuple[pd.Series, list[Finding]]:
    """Return the commonest of each value's spellings, or its label among `answers`."""
    labels = scan.keys.map(scan.spellings | answers)
    respelled = (scan.is_word | scan.keys.isin(answers)) & (labels != scan.values)
    typed, read = quoted(scan.values[respelled], 4), quoted(labels[respelled].unique(), 4)
    findings = about_rows(f"In '{scan.name}', {typed} is read as {read}.", scan.rows(respelled), scan.name, "note")
    sentinel = np.isin(scan.numbers, VALUES.sentinels) & (scan.share(scan.is_word) > 0.5)
    return labels.mask(sentinel, ""), findings + sentinel_finding(scan, sentinel)


def _described_labels(scan: Scan) -> tuple[pd.Series, list[Finding]]:
    """Return the vocabulary's word for each value, where it has one."""
    term, labels = scan.term, scan.keys.map(scan.spellings)
    known = scan.values.map(term.label)
    is_number = ~np.isnan(scan.numbers)
    stray = known.isna().to_numpy() & is_number
    findings = sentinel_finding(scan, stray)
    coded = sorted(
        {
            (key, label)
            for key, label in zip(scan.keys[is_number], known[is_number], strict=True)
            if key in term.spellings and key != label
        }
    )
    if coded:
        meanings = listing(f"{key} is {label}" for key, label in coded)
        message = f"'{scan.name}' is read as the usual codes: {meanings}. If yours differ, write words in the file."
        findings.append(Finding(message=message, column=scan.name))
    unknown = known.isna().to_numpy() & scan.is_word
    message = (
        f"'{scan.name}' holds {quoted(labels[unknown].unique(), 4)}, which is no usual term. It is kept as a category."
    )
    findings += about_rows(message, scan.rows(unknown), scan.name)
    return labels.mask(known.notna(), known).mask(stray, "").astype(str), findings


def _yes_and_no(scan: Scan) -> dict[str, str]:
    """Give Y, yes and 1 the commonest of their labels, in a column that holds only such answers."""
    sides = [[key for key in scan.tally if key in side] for side in (VALUES.yes, VALUES.no)]
    # Single letters alone may be other codes, as F, N and T.
    if not all(sides) or sum(map(len, sides)) < len(scan.tally) or max(map(len, scan.tally)) == 1:
        return {}
    return {key: scan.spellings[keys[0]] for keys in sides for key in keys}


def _order(present: set[str], scan: Scan, described: bool) -> list[str]:
    """Return the labels in order, if they have one."""
    if described:
        return list(scan.term.levels) if scan.term.ordered and present <= set(scan.term.levels) else []
    if len(present) < 3:
        return []
    keys = {label: key for key, label in scan.spellings.items() if label in present}
    for scale in VALUES.scales:
        if set(keys.values()) <= set(scale):
            return sorted(present, key=lambda label: scale.index(keys[label]))
    bands = {label: band for label in present if (band := _BAND.fullmatch(label.lower()))}
    if len(bands) < len(present) or scan.share(scan.is_word) < 0.5:
        return []
    return sorted(
        present, key=lambda label: (float(bands[label][3]), bool(bands[label][2]) - bool(bands[label][1]), label)
    )


def _natural(label: str) -> list[tuple[float, str]]:
    return [
        (float(number or "inf"), word) for number, word in re.findall(r"(^-?\d+\.?\d*|\d+)|(\D+)", label.casefold())
    ]
