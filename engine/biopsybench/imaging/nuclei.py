"""Find the nuclei on a stained slide, or take them from a mask, and trace their outlines."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage import filters, measure, morphology, segmentation

from biopsybench.errors import InputError

MAX_NUCLEI = 5_000
_FAINTEST_STAIN = 0.08
# Otsu's share of variance explained is 0.64 for one bell-shaped group of shades and 0.75 for an even spread.
_TWO_SHADES = 0.8
_PALE_CYTOPLASM = 0.6
"""Cytoplasm takes up less than this share of a nucleus's stain. Anything darker is nucleus too."""
_CONVEX = 0.97
_LEAST_SEEN = 0.2
_MARGIN = 3
_SHEET = 25
"""Anything this many times the usual area is a sheet of cells that could not be parted."""


class Nucleus(NamedTuple):
    outline: np.ndarray
    """(row, column) points around it; the last repeats the first."""
    shades: np.ndarray
    """The grey values inside it, from 0 to 255."""


def find_nuclei(slide: np.ndarray, smallest: int) -> np.ndarray:
    """Number the dark objects of a grey slide that are at least `smallest` pixels across, parting any that touch."""
    smooth = filters.gaussian(slide, 1)
    stained = smooth < filters.threshold_otsu(smooth)
    if not stained.any() or smooth[~stained].mean() - smooth[stained].mean() < _FAINTEST_STAIN:
        return np.zeros(slide.shape, int)
    least_area = np.pi * smallest**2 / 4
    nuclei, count = np.zeros(slide.shape, int), 0
    clumps, glass = measure.label(stained), float(np.percentile(smooth, 95))
    for clump in measure.regionprops(clumps):
        if clump.area >= least_area:
            box = tuple(slice(max(side.start - _MARGIN, 0), side.stop + _MARGIN) for side in clump.slice)
            dark = _without_cytoplasm(smooth[box], clumps[box] == clump.label, least_area, glass)
            parts = _parted(_without_vacuoles(_to_half_height(smooth[box], dark)), smallest)
            nuclei[box][parts > 0] = parts[parts > 0] + count
            count += parts.max()
    areas = np.bincount(nuclei.ravel())
    kept = (areas >= least_area) & (np.arange(len(areas)) > 0)
    if kept.any():
        kept &= areas <= _SHEET * np.median(areas[kept])
    return np.where(kept[nuclei], nuclei, 0)


def trace_nuclei(slide: np.ndarray, mask: np.ndarray) -> list[Nucleus]:
    """Outline each connected patch of one value in the mask. Those cut by the picture's edge are left out."""
    if mask.shape != slide.shape:
        sizes = [f"{width} × {height}" for height, width in (mask.shape, slide.shape)]
        raise InputError(f"its mask is {sizes[0]} and the image is {sizes[1]}; they must match")
    # Some tools draw black nuclei on white, so the background is whatever fills most of the border.
    values, counts = np.unique(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]), return_counts=True)
    background = values[counts.argmax()] if (mask == 0).mean() < 0.5 and np.isin(mask, [0, mask.max()]).all() else 0
    numbered = segmentation.clear_border(measure.label(mask, background=background, connectivity=1))
    objects = measure.regionprops(numbered)
    if len(objects) > MAX_NUCLEI:
        raise InputError(f"it has more than the limit of {MAX_NUCLEI:,} nuclei; use a smaller field")
    nuclei = []
    for each in objects:
        # Blurring by a pixel takes out the staircase, which would lengthen the perimeter by a twentieth.
        blurred = ndimage.gaussian_filter(np.pad(each.image_filled, _MARGIN).astype(float), 1)
        if contours := measure.find_contours(blurred, 0.5):
            outline = max(contours, key=len) + each.bbox[:2] - _MARGIN
            nuclei.append(Nucleus(outline, slide[each.slice][each.image_filled] * 255.0))
    return nuclei


def _without_cytoplasm(shades: np.ndarray, clump: np.ndarray, least_area: float, glass: float) -> np.ndarray:
    """Keep the darker part of a clump that has two plain shades, unless the paler is a nucleus too."""
    inner = shades[ndimage.binary_erosion(clump, iterations=2)]
    if inner.size and np.ptp(inner) > _FAINTEST_STAIN:
        threshold = filters.threshold_otsu(inner)
        dark, pale = inner[inner <= threshold], inner[inner > threshold]
        explained = 1 - (dark.size * dark.var() + pale.size * pale.var()) / (inner.size * inner.var())
        faint = glass - pale.mean() < _PALE_CYTOPLASM * (glass - dark.mean())
        if explained > _TWO_SHADES and faint and dark.size >= least_area:
            return clump & (shades <= threshold)
    return clump


def _to_half_height(shades: np.ndarray, clump: np.ndarray) -> np.ndarray:
    """Draw the edge halfway between the clump's shade and that just outside it, where a blurred edge truly lies."""
    around = ndimage.binary_dilation(clump, iterations=_MARGIN) & ~ndimage.binary_dilation(clump)
    if around.any():
        clump = clump & (shades < (np.median(shades[clump]) + np.median(shades[around])) / 2)
    return clump


def _without_vacuoles(clump: np.ndarray) -> np.ndarray:
    """Fill the pale spots of a lone nucleus. In a cluster they are the gaps that show where to part it."""
    filled = ndimage.binary_fill_holes(clump)
    for each in measure.regionprops(measure.label(filled)):
        if not clump[each.slice][each.image].all():
            hull = morphology.convex_hull_image(each.image, offset_coordinates=False)
            if each.area < _CONVEX * hull.sum():
                filled[each.slice] &= clump[each.slice] | ~each.image
    return filled


def _parted(clump: np.ndarray, smallest: int) -> np.ndarray:
    """Split a clump at its waists, by a watershed on the distance from its edge."""
    padded = np.pad(clump, 1)
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(padded), 1)
    # Levelling each summit first keeps a ridge of equal heights as one nucleus.
    summits = morphology.local_maxima(morphology.reconstruction(depth - 1, depth)) & (depth > smallest / 4)
    parts = segmentation.watershed(-depth, measure.label(summits), mask=padded)
    # A part that is hemmed in, such as the middle of three nuclei, has only the watershed's lines for an outline.
    rims = segmentation.find_boundaries(parts, mode="inner"), padded & ~ndimage.binary_erosion(padded)
    whole, seen = (np.bincount(parts[rim], minlength=parts.max() + 1) for rim in rims)
    return np.where((seen >= _LEAST_SEEN * whole)[parts], parts, 0)[1:-1, 1:-1]
