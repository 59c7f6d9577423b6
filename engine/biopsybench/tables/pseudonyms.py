"""Identifiers that still group and join rows, but cannot be traced back without the key."""

import hashlib
import secrets

import pandas as pd

PSEUDONYM = "id-[0-9a-f]{16}"

# For work that stores nothing, such as the command line: it goes when the process ends.
PASSING_KEY = secrets.token_bytes(32)


def same_spelling(identifiers: pd.Series) -> pd.Series:
    """A spreadsheet turns 007 into 7 or 7.0, and people type p12 for P12."""
    return identifiers.str.lower().str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)


def pseudonyms(identifiers: pd.Series, key: bytes) -> pd.Series:
    """Replace each identifier by its keyed BLAKE2 digest. Empty cells and earlier pseudonyms stay."""
    digests = [
        "id-" + hashlib.blake2b(each.encode(), key=key, digest_size=8).hexdigest()
        for each in same_spelling(identifiers).tolist()
    ]
    kept = identifiers.str.fullmatch(f"(?:{PSEUDONYM})?")
    return identifiers.where(kept, pd.Series(digests, index=identifiers.index, dtype=str))
