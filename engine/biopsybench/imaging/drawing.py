"""Pictures for checking by eye: regions on their mammogram, outlines on their slide, and what the networks see."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw

from biopsybench.imaging.cells import PATCH_SIDE, cell_pixels, exact_cell
from biopsybench.imaging.pictures import to_bytes
from biopsybench.imaging.regions import Region

_SQUARE, _CIRCLE, _OUTLINE = "#56B4E9", "#F0E442", "#00E5A0"
_LONGEST_SIDE = 720
_PATCH_ZOOM, _PATCH_GAP, _PATCHES_ACROSS = 6, 2, 5


def draw_regions(picture: np.ndarray, regions: Mapping[int, Region]) -> Image.Image:
    """Draw each lesion's circle and the square that is cut, numbered by its row in the labels."""
    image, scale = _reduced(picture, _LONGEST_SIDE)
    pen = ImageDraw.Draw(image)
    for row, region in regions.items():
        left, top, side = region.left * scale, region.top * scale, region.side * scale
        pen.rectangle((left, top, left + side, top + side), outline=_SQUARE, width=3)
        pen.circle((region.column * scale, region.row * scale), max(region.radius * scale, 4), outline=_CIRCLE, width=3)
        _label(pen, (left + 6, top + 4), f"row {row}", 20)
    return image


def draw_outlines(picture: np.ndarray, outlines: Sequence[np.ndarray], longest: int = _LONGEST_SIDE) -> Image.Image:
    image, scale = _reduced(picture, longest)
    pen = ImageDraw.Draw(image)
    for outline in outlines:
        points = (outline[:, ::-1] + 0.5) * scale - 0.5
        pen.line(points.ravel().tolist(), fill=_OUTLINE, width=2)
    _label(pen, (4, 2), f"{len(outlines)} nuclei", 14)
    return image


def show_three_bits(cell: str) -> str:
    """Spread the eight levels from black to white."""
    return exact_cell(to_bytes(cell_pixels(cell) / 7))


def show_patches(cell: str) -> str:
    """Lay a region's patches out in a grid, enlarged, with their range of shades stretched to be visible."""
    patches = cell_pixels(cell).reshape(-1, _PATCHES_ACROSS, PATCH_SIDE, PATCH_SIDE).astype(float)
    patches = (patches - patches.min()) / (np.ptp(patches) or 1)
    enlarged = patches.repeat(_PATCH_ZOOM, axis=2).repeat(_PATCH_ZOOM, axis=3)
    framed = np.pad(enlarged, [(0, 0), (0, 0), (_PATCH_GAP,) * 2, (_PATCH_GAP,) * 2], constant_values=1)
    return exact_cell(to_bytes(np.vstack([np.hstack(list(row)) for row in framed])))


def _reduced(picture: np.ndarray, longest: int) -> tuple[Image.Image, float]:
    image = Image.fromarray(to_bytes(picture))
    image.thumbnail((longest, longest))
    return image.convert("RGB"), image.width / picture.shape[1]


def _label(pen: ImageDraw.ImageDraw, place: tuple[float, float], text: str, size: int) -> None:
    pen.text(place, text, fill="white", font_size=size, stroke_width=1, stroke_fill="black")
