"""Measurements that share a name, or a meaning, but not an instrument."""

import re
from collections.abc import Collection

from biopsybench.errors import InputError
from biopsybench.tables.vocabulary import term_for

_TRACED = re.compile(r"traced [a-z ]+ \((mean|standard error|worst)\)")


def origin_of(names: Collection[str], stated: str = "") -> str:
    """Return the instrument. An exported or trimmed file states none, but its columns' names still tell."""
    if stated:
        return stated
    if any(map(_TRACED.fullmatch, names)):
        from biopsybench.imaging.cells import NUCLEI_ORIGIN

        return NUCLEI_ORIGIN
    return "Xcyt" if any(term_for(name).key.startswith("nuclear") for name in names) else ""


def check_origin(learned: str, given: str) -> None:
    if given and given != learned:
        source = f"measurements by {learned}" if learned else "another source"
        raise InputError(
            f"These measurements were made by {given}, and the model learned from {source}. Their scales differ even "
            "where the names agree, so its scores would mean nothing. Train a model on these measurements instead."
        )
