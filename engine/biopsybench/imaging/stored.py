"""An image as its file holds it, whatever the format."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biopsybench.errors import InputError

MAX_PIXELS = 80_000_000
TOO_LARGE = f"it has more than the limit of {MAX_PIXELS:,} pixels"


class Depth(NamedTuple):
    """The values that mean black and white."""

    black: float
    white: float


class Stored(NamedTuple):
    decode: Callable[[], np.ndarray]
    depth: Depth | str
    """Where the file does not say, the name of its kind. Files of one kind are taken to share a depth."""
    inverted: bool = False


def check_size(width: int, height: int, frames: int) -> None:
    if frames > 1:
        raise InputError(f"it holds {frames} frames; save the one that shows the lesion")
    if width * height > MAX_PIXELS:
        raise InputError(TOO_LARGE)
