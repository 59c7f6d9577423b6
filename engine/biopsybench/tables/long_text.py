"""Work on a million cells of text through Arrow's buffers, where going cell by cell would be many times slower."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def chunks(cells: pd.Series) -> list[pa.Array]:
    text = pa.array(cells.array, pa.large_string())
    return text.chunks if isinstance(text, pa.ChunkedArray) else [text]


def _offsets(chunk: pa.Array) -> np.ndarray:
    return np.frombuffer(chunk.buffers()[1], np.int64)[chunk.offset : chunk.offset + len(chunk) + 1]


def joined(chunk: pa.Array) -> bytes:
    if len(chunk) == 0:
        return b""
    offsets = _offsets(chunk)
    return chunk.buffers()[2][offsets[0] : offsets[-1]].to_pybytes()


def holds_any(chunk: pa.Array, wanted: bytes) -> bool:
    return any(map(joined(chunk).__contains__, wanted))


def empty_as_null(chunk: pa.Array) -> pa.Array:
    filled = pc.fill_null(pc.cast(pc.binary_length(chunk), pa.bool_()), False)
    if filled.false_count == 0:
        return chunk
    buffers = [filled.buffers()[1], pa.py_buffer(_offsets(chunk)), chunk.buffers()[2]]
    return pa.Array.from_buffers(chunk.type, len(chunk), buffers)


def without(cells: pd.Series, unwanted: Sequence[str]) -> pd.Series:
    """Return the cells with "" in place of the unwanted ones."""
    blanked = []
    for chunk in filter(len, chunks(cells)):
        kept = reduce(pc.and_, (pc.not_equal(chunk, each) for each in unwanted))
        offsets = np.zeros(len(chunk) + 1, np.int64)
        np.cumsum(np.diff(_offsets(chunk)) * kept.to_numpy(zero_copy_only=False), out=offsets[1:])
        buffers = [None, pa.py_buffer(offsets), chunk.filter(kept).buffers()[2]]
        blanked.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers))
    return pd.Series(pa.chunked_array(blanked, pa.large_string()), index=cells.index, dtype=str)
