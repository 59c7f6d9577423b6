"""One image file and the rows that name it: what is measured, what went wrong, and a drawing to check it by."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from math import isfinite

import numpy as np
from PIL import Image

from biopsybench.errors import InputError
from biopsybench.imaging.cells import PREVIEW, preview_cell
from biopsybench.imaging.drawing import draw_outlines, draw_regions
from biopsybench.imaging.features import describe_region
from biopsybench.imaging.labels import Label, Layout
from biopsybench.imaging.pictures import grey, read_mask, read_picture
from biopsybench.imaging.regions import Region, brighter_if_flipped, locate
from biopsybench.imaging.sources import Source
from biopsybench.imaging.stored import Depth

_LARGEST_LIKELY_REGION = 1000
_KEPT_SLIDE_SIDE = 480


@dataclass
class Examined:
    """The dictionaries are by row. A problem leaves its row out; a caution does not."""

    fingerprint: str = ""
    measurements: dict[int, dict[str, float]] = field(default_factory=dict)
    cells: dict[int, dict[str, str]] = field(default_factory=dict)
    problems: dict[int, str] = field(default_factory=dict)
    cautions: dict[int, str] = field(default_factory=dict)
    flipped: list[bool] = field(default_factory=list)
    """For each centre, whether counting y from the other edge lands on brighter tissue."""
    draw: Callable[[], Image.Image] | None = None


def examine(source: Source, labels: Sequence[Label], layout: Layout, depths: Mapping[str, Depth]) -> Examined:
    """Read the one file that these labels name."""
    try:
        content = source.read(source.find(labels[0].file))
        picture = read_picture(content, depths, layout.bits or 16)
    except InputError as problem:
        return Examined(problems={label.row: str(problem) for label in labels})
    found = Examined(sha256(content).hexdigest())
    shades = grey(picture)
    regions: dict[int, Region] = {}
    outlines: list[np.ndarray] = []
    for label in labels:
        try:
            if layout.material == "nuclei":
                _measure_slide(found, picture, label, layout, source, outlines)
                continue
            region = shades
            if layout.centre:
                place = regions[label.row] = _place(shades, label, layout)
                found.flipped.append(brighter_if_flipped(shades, place))
                region = place.cut(shades)
            found.measurements[label.row], found.cells[label.row] = describe_region(region)
            if layout.centre and place.moved:
                found.cautions[label.row] = "its square ran off the edge of the image and was slid back inside"
            elif not layout.centre and min(shades.shape) > _LARGEST_LIKELY_REGION:
                found.cautions[label.row] = "it is large for a region; if it is a whole mammogram, give its centre"
        except InputError as problem:
            found.problems[label.row] = str(problem)
    found.draw = lambda: draw_outlines(picture, outlines) if outlines else draw_regions(picture, regions)
    return found


def _place(shades: np.ndarray, label: Label, layout: Layout) -> Region:
    radius = _number(label.radius, "radius") if label.radius else 0
    return locate(shades.shape, _number(label.x, "x"), _number(label.y, "y"), radius, layout.y_from)


def _number(cell: str, name: str) -> float:
    try:
        if isfinite(number := float(cell.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"its {name} is {'not a number' if cell else 'missing'}")


def _measure_slide(
    found: Examined, picture: np.ndarray, label: Label, layout: Layout, source: Source, outlines: list[np.ndarray]
) -> None:
    from biopsybench.imaging.nuclei import find_nuclei, trace_nuclei
    from biopsybench.imaging.xcyt import measure_nuclei, slide_columns

    shades = grey(picture)
    if label.mask:
        try:
            mask = read_mask(source.read(source.find(label.mask)))
        except InputError as problem:
            raise InputError(f"its mask {label.mask} failed ({problem})") from None
    else:
        mask = find_nuclei(shades, layout.smallest)
    nuclei = trace_nuclei(shades, mask)
    traced = [nucleus.outline for nucleus in nuclei]
    outlines += traced
    found.measurements[label.row] = slide_columns(measure_nuclei(nuclei))
    found.cells[label.row] = {PREVIEW: preview_cell(draw_outlines(picture, traced, _KEPT_SLIDE_SIDE))}
    if layout.mask and not label.mask:
        found.cautions[label.row] = "it has no mask, so its nuclei were found automatically"
