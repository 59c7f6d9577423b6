"""Units of measurement, where a column's cells or its name state one."""

import re

# Each unit's dimension, and its size in the first unit of that dimension.
_UNITS = {
    "mm": ("length", 1.0),
    "cm": ("length", 10.0),
    "mm2": ("area", 1.0),
    "cm2": ("area", 100.0),
    "days": ("time", 1.0),
    "weeks": ("time", 7.0),
    "months": ("time", 365.25 / 12),
    "years": ("time", 365.25),
}
_SPELLINGS = {"day": "days", "week": "weeks", "month": "months", "year": "years"}
_SPELLINGS |= dict.fromkeys(("y", "yr", "yrs"), "years")
_AT_END_OF_NAME = re.compile(rf"[ _(\[]({'|'.join(_UNITS)})[)\]]?$")


def unit_of(name: str, stated: str = "") -> str:
    """The name comes first, because an age is stated to be in years unless its cells say otherwise."""
    named = _AT_END_OF_NAME.search(name.lower())
    return named[1] if named else _SPELLINGS.get(stated, stated)


def without_unit(name: str) -> str:
    return _AT_END_OF_NAME.sub("", name.lower()).strip() or name


def conversion(given: str, wanted: str) -> float | None:
    """Return what to multiply by: 1 unless both units are known, and None if they do not convert."""
    if not given or not wanted or given == wanted:
        return 1.0
    if given in _UNITS and wanted in _UNITS and _UNITS[given][0] == _UNITS[wanted][0]:
        return _UNITS[given][1] / _UNITS[wanted][1]
    return None
