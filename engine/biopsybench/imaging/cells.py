"""The columns that the image networks read. A cell of pixels is a data URI, so a page can show it as it is."""

import base64
import io
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.tables.dataset import Dataset

# Listing the models imports this module, and must not load Pillow.
if TYPE_CHECKING:
    from PIL import Image

PREVIEW = "picture"
THREE_BITS = "3-bit image"
PATCHES = "patches"
TSAI_FEATURES = ["3-bit standard deviation", "3-bit entropy"]
ZHENG_FEATURES = ["highest patch variance", "highest patch energy"]
PATCH_SIDE = 8
PATCH_COUNT = 20
PATCH_WHITE = 2**16 - 1

REGIONS_ORIGIN = "biopsybench regions"
NUCLEI_ORIGIN = "biopsybench nuclei"


def exact_cell(pixels: np.ndarray) -> str:
    """Keep 8- or 16-bit pixels without loss, for the networks."""
    from PIL import Image

    return _cell(Image.fromarray(pixels), "png", compress_level=3)


def preview_cell(image: "Image.Image") -> str:
    """Keep a picture compactly, for the eye alone."""
    return _cell(image, "jpeg", quality=85)


def cell_pixels(cell: str) -> np.ndarray:
    from PIL import Image

    content = base64.b64decode(cell.partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(content), formats=("PNG", "JPEG")))


def column_pixels(X: pd.DataFrame, column: str) -> np.ndarray:
    """Return a column's images, stacked."""
    if column not in getattr(X, "columns", ()):
        raise InputError(f"This model reads the '{column}' column of mammogram regions. Make the data from images.")
    return np.stack([cell_pixels(cell) for cell in X[column]])


def refuse_other_inputs(X: pd.DataFrame, own: list[str]) -> None:
    """A network that reads only pixels would pass for one that had also seen the other column."""
    if others := [name for name in getattr(X, "columns", ()) if name not in own]:
        raise InputError(
            f"This network reads only pixels, so it cannot use '{others[0]}'. Train it without that input."
        )


def column_patches(X: pd.DataFrame) -> np.ndarray:
    """Return a row of shades for each patch, a region's patches being together."""
    return column_pixels(X, PATCHES).reshape(-1, PATCH_SIDE**2) / PATCH_WHITE


def variance_and_energy(patches: np.ndarray) -> np.ndarray:
    """Return Zheng's two features for each row of pixels. The energy is the mean square."""
    return np.column_stack([patches.var(axis=1), np.square(patches).mean(axis=1)])


def measurements(dataset: Dataset) -> pd.DataFrame:
    """Return every column but the pixels, with each case's row in the labels."""
    table = dataset.cells.drop(columns=[column.name for column in dataset.with_role("image")])
    return table.reset_index(allow_duplicates=True)


def lacks_regions(dataset: Dataset) -> str | None:
    if {THREE_BITS, PATCHES} <= {column.name for column in dataset.with_role("image")}:
        return None
    return "It reads mammogram regions, and this dataset has none. Use the Images page or `biopsybench regions`."


def _cell(image: "Image.Image", kind: str, **options: int) -> str:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
