"""Xcyt's measurements, on drawn shapes whose values geometry gives."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter
from scipy.special import ellipe

from biopsybench.errors import InputError
from biopsybench.imaging.nuclei import find_nuclei, trace_nuclei
from biopsybench.imaging.pictures import grey, read_mask
from biopsybench.imaging.synthetic import draw_slide
from biopsybench.imaging.xcyt import measure_nuclei, slide_columns
from tests.imaging.files import saved

ROWS, COLUMNS = np.mgrid[:200, :200] - 99.7
DISTANCE, ANGLE = np.hypot(ROWS, COLUMNS), np.arctan2(ROWS, COLUMNS)


def measured(mask, slide=None):
    (row,) = measure_nuclei(trace_nuclei(np.zeros(mask.shape) if slide is None else slide, mask * 1)).to_dict("records")
    return row


@pytest.mark.parametrize("radius", [10, 20, 60])
def test_a_circle(radius):
    found = measured(radius > DISTANCE)
    assert found["radius"] == pytest.approx(radius, rel=0.015)
    assert found["perimeter"] == pytest.approx(2 * np.pi * radius, rel=0.015)
    assert found["area"] == pytest.approx(np.pi * radius**2, rel=0.03)
    for name in (
        "texture",
        "smoothness",
        "compactness",
        "concavity",
        "concave points",
        "symmetry",
        "fractal dimension",
    ):
        assert found[name] == pytest.approx(0, abs=0.02), name


@pytest.mark.parametrize("turn", [0, 0.5, 1.2])
def test_an_ellipse_at_any_angle(turn):
    found = measured(np.hypot(DISTANCE * np.cos(ANGLE - turn) / 60, DISTANCE * np.sin(ANGLE - turn) / 30) < 1)
    perimeter, area = 4 * 60 * ellipe(0.75), np.pi * 60 * 30
    assert found["perimeter"] == pytest.approx(perimeter, rel=0.01)
    assert found["area"] == pytest.approx(area, rel=0.01)
    assert found["compactness"] == pytest.approx(perimeter**2 / (4 * np.pi * area) - 1, abs=0.015)
    assert (found["concave points"], found["symmetry"]) == pytest.approx((0, 0), abs=0.05)


def test_a_cross_has_four_dents_and_fills_five_sevenths_of_its_hull():
    found = measured((np.minimum(abs(ROWS), abs(COLUMNS)) < 25) & (np.maximum(abs(ROWS), abs(COLUMNS)) < 75))
    assert found["concave points"] == 4
    assert found["concavity"] == pytest.approx(2 / 7, abs=0.01)


def test_a_flower_is_rough_and_has_a_dent_between_each_pair_of_petals():
    flower, circle = measured(50 + 8 * np.cos(7 * ANGLE) > DISTANCE), measured(DISTANCE < 50)
    assert flower["concave points"] == 7
    assert flower["area"] == pytest.approx(np.pi * (50**2 + 8**2 / 2), rel=0.01)
    assert flower["smoothness"] > 20 * circle["smoothness"]
    assert flower["fractal dimension"] > circle["fractal dimension"] + 0.05


def test_two_unequal_half_ellipses_are_lopsided():
    # Widths of 10 and 30 about the long axis give |10 − 30| ÷ 40, less what the centre's shift of 8.5 takes back.
    lopsided = measured(np.hypot(COLUMNS / 80, ROWS / np.where(ROWS > 0, 30, 10)) < 1)
    widths = np.sqrt(1 - np.linspace(-1, 1, 18)[1:-1] ** 2 * 0.92)
    shift = 4 * 20 / (3 * np.pi)
    assert lopsided["symmetry"] == pytest.approx(abs(20 * widths - 2 * shift).sum() / (40 * widths).sum(), abs=0.03)


def test_texture_is_the_deviation_of_the_grey_values_inside():
    stripes = np.where(np.arange(200) % 2, 100, 140) / 255 * np.ones((200, 1))
    assert measured(DISTANCE < 40, np.where(DISTANCE < 40, stripes, 1))["texture"] == pytest.approx(20, rel=0.001)


def test_a_slide_has_the_mean_standard_error_and_mean_of_the_three_largest():
    columns = slide_columns(pd.DataFrame({"radius": [1.0, 2, 3, 4, 10]}))
    assert list(columns.values()) == pytest.approx([4, np.sqrt(12.5 / 5), 17 / 3])
    with pytest.raises(InputError, match="2 whole nuclei"):
        slide_columns(pd.DataFrame({"radius": [1.0, 2]}))


@pytest.mark.parametrize("malignant", [False, True])
def test_found_nuclei_are_the_drawn_ones_and_not_their_cytoplasm(malignant):
    slide, drawn = draw_slide(np.random.default_rng(3), malignant)
    found = find_nuclei(grey(slide), 8)
    assert len(np.unique(found)) == len(np.unique(drawn)) == 21
    assert ((found > 0) & (drawn > 0)).sum() / ((found > 0) | (drawn > 0)).sum() > 0.95


def test_touching_nuclei_are_parted_and_dust_and_cut_nuclei_are_left_out():
    dark = [(0, -18, 20), (0, 18, 20), (60, 60, 2), (-95, 0, 20)]
    slide = np.where(np.any([np.hypot(ROWS - y, COLUMNS - x) < size for y, x, size in dark], axis=0), 0.3, 0.9)
    radii = measure_nuclei(trace_nuclei(slide, find_nuclei(slide, 8)))["radius"]
    assert radii.tolist() == pytest.approx([20, 20], rel=0.04)


def ring(count, radius, closeness):
    reach = radius * closeness / np.sin(np.pi / count)
    return [(reach * np.sin(turn), reach * np.cos(turn), radius, 0.3) for turn in np.arange(count) * 2 * np.pi / count]


@pytest.mark.parametrize(
    ("discs", "radii"),
    [
        pytest.param(ring(3, 18, 0.92), [17] * 3, id="three with no gap"),
        pytest.param(ring(6, 8, 0.92), [8] * 6, id="a ring"),
        pytest.param([*ring(6, 12, 0.97), (0, 0, 12, 0.3)], [12] * 7, id="a honeycomb"),
        pytest.param([(0, -17, 18, 0.2), (0, 17, 18, 0.42)], [18, 18], id="one paler"),
        pytest.param([(0, 0, 25, 0.3), (3, 5, 7, 0.8)], [25], id="a vacuole"),
        pytest.param([(0, 0, 25, 0.4), (3, 5, 6, 0.15)], [25], id="a nucleolus"),
    ],
)
@pytest.mark.parametrize("cytoplasm", [0, 8])
def test_clusters_are_parted_and_one_nucleus_stays_whole(discs, radii, cytoplasm):
    slide = np.full(ROWS.shape, 0.92)
    for y, x, radius, shade in [*((y, x, radius + cytoplasm, 0.72) for y, x, radius, _ in discs), *discs]:
        slide[np.hypot(ROWS - y, COLUMNS - x) < radius] = shade
    slide = gaussian_filter(slide, 0.7) + np.random.default_rng(0).normal(0, 0.02, slide.shape)
    found = measure_nuclei(trace_nuclei(slide, find_nuclei(slide, 8)))
    assert found["radius"].tolist() == pytest.approx(radii, rel=0.1)


def test_an_empty_field_has_no_nuclei():
    assert not find_nuclei(np.random.default_rng(0).normal(0.9, 0.02, (100, 100)), 8).any()


def test_masks_from_other_tools_agree():
    slide, drawn = draw_slide(np.random.default_rng(1), True)
    colours = np.random.default_rng(0).integers(1, 256, (21, 3), np.uint8) * (np.arange(21) > 0)[:, None]
    masks = [drawn.astype(np.uint16) * 1000, drawn > 0, drawn == 0, colours[drawn]]
    expected = measure_nuclei(trace_nuclei(grey(slide), drawn))
    for mask in masks:
        pd.testing.assert_frame_equal(measure_nuclei(trace_nuclei(grey(slide), read_mask(saved(mask)))), expected)
    with pytest.raises(InputError, match="must match"):
        trace_nuclei(grey(slide), drawn[1:])
