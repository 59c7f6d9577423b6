import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from biopsybench.errors import InputError
from biopsybench.imaging.cells import THREE_BITS, cell_pixels, column_patches
from biopsybench.imaging.extraction import extract
from biopsybench.imaging.features import describe_region
from biopsybench.imaging.labels import Layout, lesion_types, plan_extraction, recognise
from biopsybench.imaging.sources import open_source, pack
from biopsybench.imaging.synthetic import draw_slide
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.examples import load_example
from biopsybench.tables.schema import Column, Schema
from tests.imaging.files import PATIENT_ID, dicom, noise, saved

WHOLE = {"centre": ("x", "y"), "radius": "radius"}


def extracted(images, labels, on_drawing=None, report=lambda fraction: None, **layout):
    cells = pd.DataFrame(labels).assign(outcome="M").astype(str)
    cells.index = pd.RangeIndex(1, len(cells) + 1, name="row")
    columns = tuple(Column(name=role, role=role) for role in ("outcome", "patient") if role in cells)
    labelled = Dataset(cells[[each.name for each in columns]], Schema(name="x", columns=columns, positive=("M",)))
    with open_source(io.BytesIO(pack(images.items())) if isinstance(images, dict) else images) as source:
        return extract(plan_extraction(cells, labelled, Layout(file="file", **layout)), source, report, on_drawing)


def said(dataset):
    return "\n".join(finding.message for finding in dataset.schema.findings)


def mammogram():
    """600 rows by 400 columns, with a dense square centred 150 from the left and 140 from the top."""
    pixels = noise(shape=(600, 400)) // 16
    pixels[120:160, 130:170] = 250
    return pixels


def test_tsais_features_of_a_hand_worked_region():
    # Half the pixels are at level 0, a quarter at level 2 and a quarter at level 7.
    region = np.repeat(np.float32([31, 0, 64, 255]) / 255, 64)[:, None] * np.ones(256, np.float32)
    measured, cells = describe_region(region)
    assert np.unique(cell_pixels(cells[THREE_BITS])).tolist() == [0, 2, 7]
    assert measured["3-bit entropy"] == pytest.approx(1.5)
    assert measured["3-bit standard deviation"] == pytest.approx(np.sqrt(53 / 4 - 2.25**2))


def test_texture_of_stripes():
    measured, _ = describe_region(np.tile(np.float32([0, 1]), (256, 128)))
    # Three of the four directions cross a stripe, which is a step of 63 levels.
    assert measured["texture contrast at 1"] == pytest.approx(0.75 * 63**2)
    assert measured["texture correlation at 1"] == pytest.approx(-0.5, abs=0.01)


def test_patches_are_cut_at_full_resolution_around_the_brightest_spot():
    region = np.zeros((700, 700), np.float32)
    region[500:503, 90:93] = 1
    measured, cells = describe_region(region)
    patches = column_patches(pd.DataFrame([cells]))
    assert patches.shape == (20, 64)
    np.testing.assert_array_equal(patches[0].reshape(8, 8), region[497:505, 87:95])
    assert measured["highest patch energy"] == pytest.approx(9 / 64)
    assert measured["highest patch variance"] == pytest.approx(9 / 64 * 55 / 64)


@pytest.mark.parametrize(("y_from", "y"), [("top", 140), ("bottom", 459)])
def test_a_region_cut_from_a_mammogram_equals_one_already_cut(y_from, y):
    drawings = []
    labels = {"file": ["a"], "x": 150, "y": y, "radius": "30,0"}
    images = {"a.png": saved(mammogram())}
    whole = extracted(images, labels, lambda _, drawing: drawings.append(drawing), y_from=y_from, **WHOLE)
    cut = extracted({"a.png": saved(mammogram()[12:268, 22:278])}, {"file": ["a"]})
    pd.testing.assert_frame_equal(whole.cells, cut.cells)
    assert "denser tissue" not in said(whole)
    assert drawings[0].getpixel((150, 111)) == (0xF0, 0xE4, 0x42)


def test_counting_y_from_the_wrong_corner_is_pointed_out():
    dataset = extracted({"a.png": saved(mammogram())}, {"file": ["a"], "x": 150, "y": 459, "radius": 30}, **WHOLE)
    assert "count y from the bottom" in said(dataset)


def test_each_bad_row_is_named_and_the_rest_go_on():
    good = saved(mammogram())
    images = {f"{name}.png": good for name in ("good", "outside", "edge", "words")}
    images |= {"damaged.png": good[:500], "blank.png": saved(np.zeros((300, 300), np.uint8))}
    files = ["good.png", "damaged.png", "absent.png", "outside.png", "edge.png", "words.png", "blank.png", ""]
    labels = {"file": files, "x": [150, 150, 150, 400, 20, "left", 150, 150], "y": 140, "radius": 30}
    dataset = extracted(images, labels, **WHOLE)
    assert dataset.cells.index.tolist() == [1, 5]
    for sentence in [
        "damaged.png (row 2): left out, because it is damaged",
        "absent.png (row 3), no file (row 8): left out, because there is no such image",
        "outside.png (row 4): left out, because its centre (400, 140) is off the edge",
        "edge.png (row 5): kept, but its square ran off the edge",
        "words.png (row 6): left out, because its x is not a number",
        "blank.png (row 7): left out, because it is blank",
    ]:
        assert sentence in said(dataset)


def test_labels_that_match_nothing_are_refused():
    with pytest.raises(InputError, match=r"b.png \(row 1\): there is no such image"):
        extracted({"a.png": b""}, {"file": ["b.png"]})


def test_no_identifier_from_a_header_or_a_file_name_is_kept():
    name = f"{PATIENT_ID}.dcm"
    dataset = extracted({name: dicom(noise(white=4095), 12)}, {"file": [name], "surname": "Quillfeather"})
    kept = dataset.cells.to_csv() + dataset.schema.model_dump_json()
    assert "Quillfeather" not in kept and PATIENT_ID not in kept


def test_copies_of_an_image_stay_together_or_are_pointed_out():
    images = {"a.png": saved(noise(1)), "copy.png": saved(noise(1)), "b.png": saved(noise(2))}
    assert extracted(images, {"file": list(images)}).cases["patient"].tolist() == [0, 0, 1]
    named = extracted(images, {"file": list(images), "patient": [1, 2, 3]})
    assert "a.png (row 1), copy.png (row 2): kept, but the same image is listed under different patients" in said(named)


def test_memory_holds_one_image_however_many_there_are(tmp_path):
    for number in range(8):
        Image.fromarray(noise(number, (1200, 1200))).save(tmp_path / f"{number}.pgm")

    def peak(count):
        progress = []
        tracemalloc.start()
        labels = {"file": range(count), "x": 300, "y": 300, "radius": 20}
        extracted(tmp_path, labels, lambda *drawn: None, progress.append, **WHOLE)
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert progress == sorted(progress) and progress[-1] == pytest.approx(1)
        return highest

    peak(1)
    assert peak(8) < peak(1) + 1200**2 * 2


def test_a_slide_becomes_thirty_columns_that_no_wdbc_model_can_read():
    from biopsybench.models.registry import model_entry

    slide, mask = draw_slide(np.random.default_rng(0), True)
    images = {"a.png": saved((slide.clip(0, 1) * 255).astype(np.uint8)), "masks/a.tif": saved(mask, "tiff")}
    labels = {"file": ["a.png"] * 3, "mask": ["masks/a.tif", "", "lost.tif"]}
    dataset = extracted(images, labels, material="nuclei", mask="mask")
    assert dataset.inputs.shape == (2, 30)
    assert dataset.inputs["traced area (mean)"].tolist() == pytest.approx([(mask > 0).sum() / 20] * 2, rel=0.03)
    assert "its mask lost.tif failed" in said(dataset)
    wdbc = load_example("wdbc")
    with pytest.raises(InputError, match="needs the columns"):
        model_entry("logistic").build({}).fit(wdbc.inputs, wdbc.target).predict_proba(dataset.inputs)


def test_the_usual_column_names_and_lesion_types_are_recognised():
    cells = pd.DataFrame({"Image file": "a", "Centre X": "1", "y_from_bottom": "1", "class": ["CALC", "SPIC", "ARCH"]})
    assert recognise(cells) == {"file": "Image file", "x": "Centre X", "y": "y_from_bottom", "lesion_type": "class"}
    types = lesion_types(pd.Series(["Microcalcifications", "calc", "Spiculated mass", "CIRC", "ASYM", ""]))
    assert types.tolist() == ["calcification"] * 2 + ["mass"] * 2 + ["other"] * 2
