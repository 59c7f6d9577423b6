"""Xcyt's ten measurements of a nucleus, and the 30 columns of a slide (Street, Wolberg and Mangasarian 1993)."""

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from biopsybench.errors import InputError
from biopsybench.imaging.nuclei import Nucleus

_POINTS = 64
_RULERS = np.array([1, 2, 4, 8])
_WORST = 3
_SHALLOWEST_DENT = 0.75
"""In pixels: anything shallower may be the pixel grid."""


def measure_nucleus(nucleus: Nucleus) -> dict[str, float]:
    """Lengths are in pixels. The last six measurements have no unit, and are near 0 for a circle."""
    outline = nucleus.outline
    along = np.concatenate([[0], np.linalg.norm(np.diff(outline, axis=0), axis=1).cumsum()])
    perimeter = along[-1]
    area, centre = _area_and_centre(outline)
    steps = np.linspace(0, perimeter, _POINTS, endpoint=False)
    points = np.column_stack([np.interp(steps, along, axis) for axis in outline.T]) - centre
    radii = np.linalg.norm(points, axis=1)
    hull = ConvexHull(outline)
    return {
        "radius": radii.mean(),
        "texture": nucleus.shades.std(dtype=float),
        "perimeter": perimeter,
        "area": area,
        "smoothness": np.abs(radii - (np.roll(radii, 2) + np.roll(radii, -2)) / 2).mean() / radii.mean(),
        "compactness": perimeter**2 / (4 * np.pi * area) - 1,
        "concavity": max(1 - area / hull.volume, 0),
        "concave points": _dents(outline, hull),
        "symmetry": _asymmetry(points),
        "fractal dimension": _coastline_slope(points),
    }


def measure_nuclei(nuclei: list[Nucleus]) -> pd.DataFrame:
    return pd.DataFrame(map(measure_nucleus, nuclei), index=pd.RangeIndex(1, len(nuclei) + 1, name="nucleus"))


def slide_columns(measured: pd.DataFrame) -> dict[str, float]:
    """Return each measurement's mean, standard error and worst value (the mean of the three largest).

    The names differ from WDBC's on purpose: a model matches columns by name, even in an exported file.
    """
    if len(measured) < _WORST:
        raise InputError(
            f"it has {len(measured)} whole nuclei and {_WORST} are needed; check the outlines or give a mask"
        )
    summaries = {
        "mean": measured.mean(),
        "standard error": measured.sem(),
        "worst": np.sort(measured, axis=0)[-_WORST:].mean(axis=0),
    }
    return {
        f"traced {name} ({summary})": value
        for summary, values in summaries.items()
        for name, value in zip(measured.columns, values, strict=True)
    }


def _area_and_centre(outline: np.ndarray) -> tuple[float, np.ndarray]:
    start, end = outline[:-1], outline[1:]
    cross = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
    return abs(cross.sum()) / 2, cross @ (start + end) / (3 * cross.sum())


def _dents(outline: np.ndarray, hull: ConvexHull) -> int:
    """Count the stretches between corners of the convex hull where the outline sinks inside it."""
    depth = -(outline @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1)
    corners = np.sort(hull.vertices)
    deepest = np.maximum.reduceat(np.roll(depth, -corners[0]), corners - corners[0])
    return int((deepest > _SHALLOWEST_DENT).sum())


def _asymmetry(points: np.ndarray) -> float:
    """Compare the widths on each side of the longest chord through the centre: Σ|left − right| ÷ Σ(left + right)."""
    around = points @ [1, 1j]
    angles, radii = np.angle(around), np.abs(around)
    tried = np.linspace(0, np.pi, 180, endpoint=False)
    chords = sum(np.interp(tried + turn, angles, radii, period=2 * np.pi) for turn in (0, np.pi))
    start = around * np.exp(-1j * tried[np.argmax(chords)])
    end = np.roll(start, -1)
    stations = np.linspace(start.real.min(), start.real.max(), 18)[1:-1, None]
    crosses = (start.real <= stations) != (end.real <= stations)
    run = np.where(crosses, end.real - start.real, 1)
    heights = np.where(crosses, start.imag + (stations - start.real) / run * (end.imag - start.imag), 0)
    left, right = heights.max(axis=1), -heights.min(axis=1)
    return np.abs(left - right).sum() / (left + right).sum()


def _coastline_slope(points: np.ndarray) -> float:
    """Return how fast the perimeter shrinks as the ruler grows, on log scales: the fractal dimension less 1."""
    perimeters = [np.linalg.norm(points - np.roll(points, step, axis=0), axis=1).sum() / step for step in _RULERS]
    return -np.polyfit(np.log(_RULERS), np.log(perimeters), 1)[0]
