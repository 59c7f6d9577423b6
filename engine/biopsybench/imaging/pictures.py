"""An image file's pixels, from 0 (black) to 1 (white), and nothing else that the file holds."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import cast

import numpy as np
from PIL import Image, ImageFile, ImageOps

from biopsybench.errors import InputError
from biopsybench.imaging.stored import TOO_LARGE, Depth, Stored, check_size

_FORMATS = ("PNG", "PPM", "TIFF", "JPEG", "BMP")
_USUAL_BITS = (1, 8, 10, 12, 14, 16)
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
_PHOTOMETRIC_TAG, _WHITE_IS_ZERO = 262, 0


def survey_depths(contents: Iterable[bytes]) -> dict[str, Depth]:
    """Find the bits in use in each kind of file that does not say, such as 12-bit data in 16-bit PNG.

    A whole kind gets one depth. Stretching each image alone would erase the differences in density between them.
    """
    ranges: dict[str, tuple[float, float]] = {}
    for content in contents:
        with suppress(InputError), _decoding():
            stored = _open(content)
            if isinstance(stored.depth, str):
                values = _finite(stored.decode())
                lowest, highest = ranges.get(stored.depth, (0, 0))
                if values.min() >= -(2**15) and values.max() < 2**16:
                    ranges[stored.depth] = min(lowest, float(values.min())), max(highest, float(values.max()))
    return {kind: _fewest_bits(*span) for kind, span in ranges.items()}


def read_picture(content: bytes, depths: Mapping[str, Depth] | None = None, bits: int = 16) -> np.ndarray:
    """Return rows × columns, with a third axis where there is colour.

    A file that does not give its depth takes its kind's from `depths`, or else has `bits` in use.
    """
    with _decoding():
        stored = _open(content)
        values = _finite(stored.decode())
    depth = stored.depth
    if isinstance(depth, str):
        depth = (depths or {}).get(depth, Depth(0, 2**bits - 1))
        if values.min() < depth.black or values.max() > depth.white:
            raise InputError(
                f"its values are not all from {depth.black:,.0f} to {depth.white:,.0f}; check its bit depth"
            )
    picture = values.astype(np.float32)
    picture -= depth.black
    picture /= depth.white - depth.black
    return np.subtract(1, picture, out=picture) if stored.inverted else picture


def read_mask(content: bytes) -> np.ndarray:
    """Return a whole number for each pixel: one for each value or colour, and 0 for black."""
    with _decoding():
        image = _pillow_image(content)
        if image.format == "JPEG":
            raise InputError("JPEG blurs a mask's values; save it as PNG or TIFF")
        if len(image.getbands()) == 1:
            return np.asarray(image).astype(np.int64)
        return np.asarray(image.convert("RGB")) @ np.array([2**16, 2**8, 1])


def grey(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else picture @ _LUMINANCE


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return np.rint(np.clip(picture, 0, 1) * 255).astype(np.uint8)


def _open(content: bytes) -> Stored:
    # Old DICOM files have no preamble, and begin with an element of group 2 or 8.
    if content[128:132] == b"DICM" or content[:2] in (b"\x02\x00", b"\x08\x00"):
        from biopsybench.imaging.dicom import open_dicom

        return open_dicom(content)
    image = _pillow_image(content)
    if not image.mode.startswith(("I", "F")):
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        return Stored(lambda: np.asarray(ImageOps.exif_transpose(image).convert(mode)), Depth(0, 255))
    if image.tile[0].codec_name == "ppm":
        # Pillow would scale a 10- or 12-bit PGM one pixel at a time.
        offset, white = image.tile[0].offset, cast(tuple, image.tile[0].args)[-1]
        return Stored(lambda: np.ndarray(image.size[::-1], ">u2", content, offset), Depth(0, white))
    if image.tile[0].codec_name == "ppm_plain":
        return Stored(lambda: np.asarray(image), Depth(0, 2**16 - 1))
    kind = f"{'floating-point' if image.mode == 'F' else '16-bit'} {image.format}".replace("PPM", "PGM")
    # Pillow inverts only 8-bit TIFFs.
    inverted = image.format == "TIFF" and image.getexif().get(_PHOTOMETRIC_TAG) == _WHITE_IS_ZERO
    return Stored(lambda: np.asarray(image), kind, inverted)


def _pillow_image(content: bytes) -> ImageFile.ImageFile:
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    check_size(image.width, image.height, getattr(image, "n_frames", 1) if image.format == "TIFF" else 1)
    return image


def _fewest_bits(lowest: float, highest: float) -> Depth:
    span = highest - lowest
    return Depth(lowest, lowest + next((2**bits - 1 for bits in _USUAL_BITS if span <= 2**bits - 1), span))


def _finite(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise InputError("some of its pixels are not numbers")
    return values


@contextmanager
def _decoding() -> Iterator[None]:
    """Decoders raise anything on a damaged file, and their errors and warnings may quote its identifiers."""
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except InputError:
            raise
        except Image.DecompressionBombError:
            raise InputError(TOO_LARGE) from None
        except Exception:
            raise InputError("it is damaged, or is not a PNG, PGM, TIFF, JPEG, BMP or DICOM image") from None
