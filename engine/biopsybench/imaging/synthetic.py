"""Drawn pictures with a planted difference. They show that a method works, and nothing about real tissue."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from biopsybench.imaging.regions import SIDE

_BACKGROUND, _CYTOPLASM, _NUCLEUS = np.array([[0.94, 0.91, 0.94], [0.80, 0.72, 0.86], [0.36, 0.22, 0.52]])
_SLIDE_GRID, _CELL_SPACE = (4, 5), 64


def draw_region(rng: np.random.Generator, malignant: bool, calcified: bool) -> np.ndarray:
    return _tissue(rng, (SIDE, SIDE)) + _lesion(rng, malignant, calcified)[0]


def draw_mammogram(rng: np.random.Generator, malignant: bool, calcified: bool) -> tuple[np.ndarray, int, int, float]:
    """Return a whole breast, and its lesion's column, row and radius."""
    height, width = 768, 512
    rows, columns = np.ogrid[:height, :width]
    breast = expit((1 - np.hypot((rows - height / 2) / 420, columns / 480)) * 40)
    picture = _tissue(rng, (height, width)) * breast
    lesion, radius = _lesion(rng, malignant, calcified)
    left, top = rng.integers(0, 50), rng.choice([130, 380]) + rng.integers(-20, 20)
    picture[top : top + SIDE, left : left + SIDE] += lesion
    return picture, int(left) + SIDE // 2, int(top) + SIDE // 2, radius


def draw_slide(rng: np.random.Generator, malignant: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return a stained field and its true mask. Malignant nuclei are larger, more varied and more irregular."""
    shape = (_SLIDE_GRID[0] * _CELL_SPACE, _SLIDE_GRID[1] * _CELL_SPACE)
    mask, cytoplasm = np.zeros(shape, np.uint8), np.zeros(shape, bool)
    typical = rng.normal(14, 1.2) if malignant else rng.normal(11, 1)
    for number, (down, across) in enumerate(np.ndindex(_SLIDE_GRID), 1):
        place = tuple(slice(index * _CELL_SPACE, (index + 1) * _CELL_SPACE) for index in (down, across))
        distance, angle = _polar(_CELL_SPACE, rng.uniform(-7, 7, 2))
        radius = np.clip(rng.normal(typical, 2 if malignant else 0.8), 7, 18)
        edge = radius * _wobble(rng, angle, 0.06 if malignant else 0.03)
        mask[place][distance < edge] = number
        cytoplasm[place] = distance < edge + 6
    slide = np.where(mask[..., None] > 0, _NUCLEUS, np.where(cytoplasm[..., None], _CYTOPLASM, _BACKGROUND))
    chromatin = _noise(rng, shape, 1) * np.where(mask > 0, rng.uniform(0.02, 0.04) + 0.012 * malignant, 0.008)
    return gaussian_filter(slide, (0.7, 0.7, 0)) + chromatin[..., None], mask


def _lesion(rng: np.random.Generator, malignant: bool, calcified: bool) -> tuple[np.ndarray, float]:
    """Malignant lesions are denser, spiculated if they are masses, and scattered with fine bright specks."""
    distance, angle = _polar(SIDE, np.zeros(2))
    radius = rng.uniform(42, 58)
    density = rng.normal(0.33, 0.05) if malignant else rng.normal(0.16, 0.04)
    edge = radius * _wobble(rng, angle, 0.04)
    if malignant and not calcified:
        edge = edge * (0.9 + 0.5 * np.cos(rng.integers(5, 8) * angle + np.sin(3 * angle)) ** 8)
    lesion = density * expit((edge - distance) / (14 if calcified else 3))
    count = rng.integers(6, 16) * (1 + calcified) if malignant else rng.integers(3, 7) * calcified
    size = 0.9 if malignant else 2.5
    specks = np.zeros((SIDE, SIDE))
    places = np.clip(rng.normal(SIDE / 2, radius / 2, (2, count)), 0, SIDE - 1).astype(int)
    specks[tuple(places)] = rng.uniform(0.05, 0.22, count) * 2 * np.pi * size**2
    return lesion + gaussian_filter(specks, size), radius


def _tissue(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return rng.uniform(0.3, 0.42) + 0.035 * _noise(rng, shape, 6) + rng.normal(0, 0.008, shape)


def _noise(rng: np.random.Generator, shape: tuple[int, int], grain: float) -> np.ndarray:
    noise = gaussian_filter(rng.standard_normal(shape, np.float32), grain, truncate=3)
    return noise / noise.std()


def _polar(side: int, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.ogrid[:side, :side]
    around = ((columns - side / 2 - offset[0]) + 1j * (rows - side / 2 - offset[1])).astype(np.complex64)
    return np.abs(around), np.angle(around)


def _wobble(rng: np.random.Generator, angle: np.ndarray, size: float) -> np.ndarray:
    return 1 + np.sum([rng.normal(0, size) * np.cos(lobes * angle + rng.uniform(0, 7)) for lobes in (2, 3, 5)], axis=0)
