"""What is measured in a mammogram region: Tsai's two features, Zheng's patches, and standard texture."""

import numpy as np
from PIL import Image

from biopsybench.errors import InputError
from biopsybench.imaging.cells import (
    PATCH_COUNT,
    PATCH_SIDE,
    PATCH_WHITE,
    PATCHES,
    PREVIEW,
    THREE_BITS,
    TSAI_FEATURES,
    ZHENG_FEATURES,
    exact_cell,
    preview_cell,
    variance_and_energy,
)
from biopsybench.imaging.pictures import to_bytes
from biopsybench.imaging.regions import SIDE

SMALLEST_SIDE = 16
_TEXTURE_LEVELS = 64
_DISTANCES = (1, 4)


def describe_region(region: np.ndarray) -> tuple[dict[str, float], dict[str, str]]:
    """Return the measurements and the image cells of a grey region of any size."""
    if min(region.shape) < SMALLEST_SIDE:
        raise InputError(f"it is under {SMALLEST_SIDE} pixels across, too small to measure")
    if np.ptp(region) == 0:
        raise InputError("it is blank")
    patches = brightest_patches(region)
    square = np.asarray(Image.fromarray(region).resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    shades = to_bytes(square)
    levels = shades >> 5
    highest = variance_and_energy(patches.reshape(PATCH_COUNT, -1)).max(axis=0)
    measurements = {
        **dict(zip(TSAI_FEATURES, deviation_and_entropy(levels), strict=True)),
        **dict(zip(ZHENG_FEATURES, highest, strict=True)),
        **_brightness(square),
        **_texture(shades),
    }
    cells = {
        PREVIEW: preview_cell(Image.fromarray(shades)),
        THREE_BITS: exact_cell(levels),
        PATCHES: exact_cell(np.rint(patches * PATCH_WHITE).astype(np.uint16).reshape(-1, PATCH_SIDE)),
    }
    return measurements, cells


def deviation_and_entropy(levels: np.ndarray) -> tuple[float, float]:
    """Return the standard deviation of the grey levels, and their entropy in bits."""
    shares = np.bincount(levels.ravel()) / levels.size
    shares = shares[shares > 0]
    return float(levels.std()), float(shares @ np.log2(1 / shares))


def brightest_patches(region: np.ndarray) -> np.ndarray:
    """Return patches at full resolution, centred on the spots that most outshine the tissue around them."""
    from scipy.ndimage import uniform_filter

    half = PATCH_SIDE // 2
    # Whole numbers break ties the same way whichever format the region came in.
    shades = np.rint(region * PATCH_WHITE)
    contrast = np.rint(uniform_filter(shades, 3, float) - uniform_filter(shades, 15, float))
    contrast = np.ascontiguousarray(contrast[half:-half, half:-half])
    patches = []
    for _ in range(PATCH_COUNT):
        top, left = np.unravel_index(contrast.argmax(), contrast.shape)
        patches.append(region[top : top + PATCH_SIDE, left : left + PATCH_SIDE])
        contrast[max(top - half, 0) : top + half + 1, max(left - half, 0) : left + half + 1] = -np.inf
    return np.array(patches, dtype=float)


def _brightness(square: np.ndarray) -> dict[str, float]:
    mean, deviation = square.mean(dtype=float), square.std(dtype=float)
    standard = (square - mean) / (deviation or 1)
    squared = standard * standard
    middle = slice(3 * SIDE // 8, 5 * SIDE // 8)
    return {
        "brightness": mean,
        "brightness deviation": deviation,
        "brightness skewness": (squared * standard).mean(),
        "brightness kurtosis": (squared * squared).mean() - 3,
        "centre contrast": square[middle, middle].mean(dtype=float) - mean,
    }


def _texture(shades: np.ndarray) -> dict[str, float]:
    """Haralick's co-occurrence features, averaged over four directions, and local binary patterns."""
    from skimage.feature import graycomatrix, graycoprops, local_binary_pattern

    pairs = graycomatrix(
        shades // (256 // _TEXTURE_LEVELS), _DISTANCES, np.arange(4) * np.pi / 4, _TEXTURE_LEVELS, symmetric=True
    )
    texture = {
        f"texture {name} at {distance}": value
        for name in ("contrast", "homogeneity", "energy", "correlation", "entropy")
        for distance, value in zip(_DISTANCES, graycoprops(pairs, name).mean(axis=1), strict=True)
    }
    # A pattern counts the neighbours, of eight, that are at least as bright; 9 is an irregular ring.
    patterns = local_binary_pattern(shades, 8, 1, "uniform")[1:-1, 1:-1].astype(int)
    shares = np.bincount(patterns.ravel(), minlength=10) / patterns.size
    return texture | {
        "pattern share of spots": shares[0],
        "pattern share of edges": shares[3:6].sum(),
        "pattern share of flats": shares[8],
        "pattern share of irregular": shares[9],
    }
