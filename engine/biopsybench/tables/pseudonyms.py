"""Identifiers that still group and join rows, but cannot be traced back without the key."""

import binascii
import hashlib
import secrets

import numpy as np
import pandas as pd
import pyarrow as pa

from biopsybench.tables.long_text import chunks, joined

PSEUDONYM = "id-[0-9a-f]{16}"

# For work that stores nothing, such as the command line: it goes when the process ends.
PASSING_KEY = secrets.token_bytes(32)


def same_spelling(identifiers: pd.Series) -> pd.Series:
    """A spreadsheet turns 007 into 7 or 7.0, and people type p12 for P12."""
    if (identifiers.str.startswith("0") | identifiers.str.endswith((".0", ".00"))).any():
        identifiers = identifiers.str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)
    return identifiers.str.lower()


def pseudonyms(identifiers: pd.Series, key: bytes) -> pd.Series:
    """Replace each identifier by its SipHash under the key. Empty cells and earlier pseudonyms stay."""
    # pandas takes the key as 16 ASCII characters, which leaves 112 secret bits.
    hash_key = bytes(byte & 0x7F for byte in hashlib.sha256(key).digest()[:16]).decode()
    hashes = pd.util.hash_array(same_spelling(identifiers).to_numpy(object), hash_key=hash_key, categorize=False)
    digits = pa.py_buffer(binascii.hexlify(hashes.astype(">u8").tobytes()))
    fixed = pa.Array.from_buffers(pa.binary(16), len(hashes), [None, digits]).cast(pa.large_binary())
    digests = "id-" + pd.Series(fixed.view(pa.large_string()), index=identifiers.index, dtype=str)
    kept = identifiers == ""
    if identifiers.str.startswith("id-").any():
        kept |= identifiers.str.fullmatch(PSEUDONYM)
    return digests.mask(kept, identifiers) if kept.any() else digests


def group_codes(identifiers: pd.Series) -> np.ndarray:
    """Number the identifiers in order of appearance. Pseudonyms are quicker to compare as the numbers they spell."""
    if len(identifiers) and identifiers.str.fullmatch(PSEUDONYM).all():
        digits = b"".join(joined(chunk) for chunk in chunks(identifiers)).replace(b"id-", b"")
        return pd.factorize(np.frombuffer(binascii.unhexlify(digits), np.uint64))[0]
    return pd.factorize(identifiers)[0]
