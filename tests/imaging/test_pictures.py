import io
import zipfile
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import uid

from biopsybench.errors import InputError
from biopsybench.imaging import sources, stored
from biopsybench.imaging.pictures import grey, read_picture, survey_depths
from biopsybench.imaging.sources import open_source, pack
from tests.imaging.files import dicom, noise, pgm, saved

TWELVE = noise(white=4095)
LOSSLESS_JPEG = partial(imagecodecs.jpeg8_encode, lossless=True, bitspersample=12, predictor=1)
JPEG_2000 = partial(imagecodecs.jpeg2k_encode, codecformat="j2k", reversible=True)
SAME_PICTURE = {
    "12 bits in a 16-bit PNG": saved(TWELVE),
    "12 bits in a 16-bit TIFF": saved(TWELVE, "tiff", compression="tiff_lzw"),
    "white-is-zero TIFF": saved(4095 - TWELVE, "tiff", tiffinfo={262: 0}),
    "floating-point TIFF": saved((TWELVE / 4095).astype(np.float32), "tiff"),
    "full 16-bit PNG": saved(np.rint(TWELVE / 4095 * 65535).astype(np.uint16)),
    "12-bit PGM": pgm(TWELVE, 4095),
    "12 bits in a 16-bit PGM": pgm(TWELVE, 65535),
    "text PGM": pgm(TWELVE, 4095, plain=True),
    "DICOM": dicom(TWELVE, 12),
    "DICOM that claims 16 bits": dicom(TWELVE, 16),
    "MONOCHROME1": dicom(4095 - TWELVE, 12, "MONOCHROME1"),
    "signed": dicom(TWELVE.astype(np.int16) - 2048, 12),
    "rescaled": dicom(TWELVE * 2 + 1000, 16, RescaleSlope=0.5, RescaleIntercept=-500),
    "rescaled below zero": dicom(TWELVE, 12, RescaleSlope=1, RescaleIntercept=-1024),
    "negative slope": dicom(4095 - TWELVE, 12, RescaleSlope=-1, RescaleIntercept=4095),
    "windowed": dicom(TWELVE + 9000, 16, WindowCenter=11048, WindowWidth=4096),
    "deflated": dicom(TWELVE, 12, syntax=uid.DeflatedExplicitVRLittleEndian),
    "RLE": dicom(TWELVE, 12, syntax=uid.RLELossless),
    "lossless JPEG": dicom(TWELVE, 12, syntax=uid.JPEGLosslessSV1, encode=LOSSLESS_JPEG),
    "JPEG-LS": dicom(TWELVE, 12, syntax=uid.JPEGLSLossless, encode=imagecodecs.jpegls_encode),
    "JPEG 2000": dicom(TWELVE, 12, syntax=uid.JPEG2000Lossless, encode=JPEG_2000),
}


def read(content):
    return read_picture(content, survey_depths([content]))


@pytest.mark.parametrize("name", SAME_PICTURE)
def test_one_picture_reads_the_same_however_it_was_saved(name):
    np.testing.assert_allclose(read(SAME_PICTURE[name]), TWELVE / 4095, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "twin", "loss"),
    [
        *((f"MR_small_{each}", "MR_small", 0) for each in ("RLE", "jp2klossless", "jpeg_ls_lossless", "bigendian")),
        ("SC_rgb_jpeg_gdcm", "SC_rgb_rle", 0),
        ("SC_rgb_jls_lossy_line", "SC_rgb_rle", 0.02),
        ("SC_rgb_jpeg_dcmtk", "SC_rgb_rle", 0.03),
    ],
)
def test_files_written_by_other_toolkits_match_their_twin(name, twin, loss):
    folder = Path(pydicom.__file__).parent / "data" / "test_files"
    picture, expected = (read((folder / f"{each}.dcm").read_bytes()) for each in (name, twin))
    assert expected.std() > 0.1
    np.testing.assert_allclose(picture, expected, atol=loss)


def test_grey_saved_as_colour_is_the_same_grey():
    np.testing.assert_allclose(grey(read(saved(np.dstack([noise()] * 3)))), noise() / 255, atol=1e-6)


def test_a_dark_image_is_not_stretched_to_look_like_a_dense_one():
    dark = saved(TWELVE // 8)
    assert read_picture(dark, survey_depths([dark, saved(TWELVE)])).max() == pytest.approx(511 / 4095)


def test_a_stated_depth_that_is_too_small_is_refused():
    with pytest.raises(InputError, match="not all from 0 to 1,023"):
        read_picture(saved(TWELVE), bits=10)


@pytest.mark.parametrize("name", SAME_PICTURE)
def test_a_file_cut_short_is_refused(name):
    with pytest.raises(InputError):
        read(SAME_PICTURE[name][: len(SAME_PICTURE[name]) // 2])


@given(st.sampled_from(list(SAME_PICTURE)), st.integers(0, 700), st.binary(min_size=1, max_size=6))
def test_damage_gives_a_picture_or_a_message_without_identifiers(name, place, rubbish):
    content = SAME_PICTURE[name]
    try:
        assert np.isfinite(read(content[:place] + rubbish + content[place + len(rubbish) :])).all()
    except InputError as problem:
        assert "Quillfeather" not in str(problem)


@pytest.mark.parametrize("name", ["DICOM", "12-bit PGM", "full 16-bit PNG"])
def test_too_many_pixels_are_refused(name, monkeypatch):
    monkeypatch.setattr(stored, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="limit"):
        read(SAME_PICTURE[name])


def test_a_stack_of_frames_is_refused():
    with pytest.raises(InputError, match="2 frames"):
        read(dicom(np.stack([TWELVE] * 2), 12))


def test_labels_find_files_whatever_their_case_slashes_folder_or_extension():
    names = ["set/Left/A.PNG", "set/right/a.png", "set/b.dcm", "__MACOSX/set/._b.dcm"]
    with open_source(io.BytesIO(pack((name, b"") for name in names))) as source:
        assert source.find("left\\a.png") == names[0]
        assert source.find(" ./B ") == names[2]
        with pytest.raises(InputError, match="could mean"):
            source.find("a.png")


def test_nothing_outside_the_folder_is_read_and_an_archive_writes_nothing(tmp_path, monkeypatch):
    inside = tmp_path / "images"
    inside.mkdir()
    (tmp_path / "private.png").write_bytes(b"private")
    with open_source(inside) as source:
        for label in ("../private.png", str(tmp_path / "private.png")):
            with pytest.raises(InputError, match="no such image"):
                source.find(label)
    monkeypatch.chdir(inside)
    with open_source(io.BytesIO(pack([("../escaped.png", b"pixels")]))) as source:
        assert source.read(source.find("escaped.png")) == b"pixels"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["images", "private.png"]


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_BYTES", "MAX_FILE_BYTES", "MAX_FILES"])
def test_an_archive_cannot_unpack_past_a_limit(limit, monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            archive.writestr(name, bytes(10_000))
    monkeypatch.setattr(sources, limit, 2)
    with pytest.raises(InputError, match="limit"), open_source(packed) as source:
        source.read("a")
