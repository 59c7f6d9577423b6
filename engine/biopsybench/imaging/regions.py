"""Where a lesion lies in a whole mammogram, and the square that is cut around it."""

from math import ceil
from typing import Literal, NamedTuple

import numpy as np

from biopsybench.errors import InputError

SIDE = 256
YFrom = Literal["top", "bottom"]


class Region(NamedTuple):
    """In pixels from the top left corner, counted from 0."""

    column: int
    row: int
    radius: float
    left: int
    top: int
    side: int

    @property
    def moved(self) -> bool:
        """Whether the square crossed the image's edge, and was slid back inside."""
        return (self.left, self.top) != (self.column - self.side // 2, self.row - self.side // 2)

    def cut(self, picture: np.ndarray) -> np.ndarray:
        return picture[self.top : self.top + self.side, self.left : self.left + self.side]


def locate(shape: tuple[int, ...], x: float, y: float, radius: float, y_from: YFrom) -> Region:
    """Return a square of 256 pixels around the centre, or a larger one where the lesion needs it."""
    height, width = shape[:2]
    column, row = round(x), round(y) if y_from == "top" else height - 1 - round(y)
    if not (0 <= column < width and 0 <= row < height):
        raise InputError(f"its centre ({x:g}, {y:g}) is off the edge of the {width} × {height} image")
    if not 0 <= radius <= max(width, height):
        raise InputError(f"its radius of {radius:g} does not fit the {width} × {height} image")
    side = min(max(SIDE, 2 * ceil(radius)), width, height)
    left = min(max(column - side // 2, 0), width - side)
    top = min(max(row - side // 2, 0), height - side)
    return Region(column, row, radius, left, top, side)


def brighter_if_flipped(picture: np.ndarray, region: Region) -> bool:
    """Whether counting y from the other edge lands on brighter tissue. Lesions are dense, so it seldom should."""
    reach = max(int(region.radius) // 2, 8)

    def brightness(image: np.ndarray) -> float:
        rows, columns = (slice(max(centre - reach, 0), centre + reach) for centre in (region.row, region.column))
        return float(image[rows, columns].mean())

    return brightness(picture[::-1]) > brightness(picture)
