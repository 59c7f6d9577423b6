"""DICOM pixels as a viewer shows them: rescaled, windowed, and with dense tissue white (PS3.3, C.11).

This module is also a pydicom decoder plugin, which hands the JPEG family to imagecodecs.
"""

import io
import logging
import zlib
from collections.abc import Callable

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi_lut, get_decoder, pixel_array
from pydicom.pixels.decoders.base import DecodeRunner

from biopsybench.errors import InputError
from biopsybench.imaging.sources import MAX_FILE_BYTES
from biopsybench.imaging.stored import Depth, Stored, check_size

_PLUGIN = "imagecodecs"
_CODECS: dict[str, Callable[..., np.ndarray]] = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, imagecodecs.jpeg8_decode),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
    **dict.fromkeys(
        [uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K],
        imagecodecs.jpeg2k_decode,
    ),
}
# The other syntaxes may transform colours, which pydicom's own Pillow plugin knows how to undo.
_KEEP_COLOUR = [uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes]
_META_START = 144


def open_dicom(content: bytes) -> Stored:
    _check_inflation(content)
    dicom = pydicom.dcmread(io.BytesIO(content), force=True)
    if "PixelData" not in dicom:
        raise InputError("it is a DICOM file that is cut short or holds no image")
    check_size(dicom.Columns, dicom.Rows, int(dicom.get("NumberOfFrames") or 1))
    if dicom.BitsStored > 16:
        raise InputError("it has more than 16 bits a pixel; save it with 8 to 16")
    syntax = dicom.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian).value
    plugin = _PLUGIN if syntax in (_CODECS if dicom.SamplesPerPixel == 1 else _KEEP_COLOUR) else ""

    def pixels() -> np.ndarray:
        return pixel_array(dicom, index=0, decoding_plugin=plugin)

    if dicom.PhotometricInterpretation == "PALETTE COLOR":
        white = 2 ** dicom.RedPaletteColorLookupTableDescriptor[2] - 1
        return Stored(lambda: apply_color_lut(pixels(), dicom), Depth(0, white))
    if dicom.SamplesPerPixel > 1:
        return Stored(pixels, Depth(0, 2**dicom.BitsStored - 1))
    lowest = -(2 ** (dicom.BitsStored - 1)) if dicom.PixelRepresentation else 0
    shades, depth = _shades(np.arange(2**dicom.BitsStored) + lowest, dicom)
    # Rolled so that a negative value indexes its own shade, from the end.
    table = np.roll(shades, lowest).astype(np.float32)
    return Stored(lambda: table[pixels()], depth, dicom.PhotometricInterpretation == "MONOCHROME1")


def _shades(stored: np.ndarray, dicom: pydicom.Dataset) -> tuple[np.ndarray, Depth | str]:
    """Return the shade of every value that the file could store, which is far less work than every pixel."""
    values = apply_modality_lut(stored, dicom).astype(float)
    if dicom.get("VOILUTSequence"):
        white = 2 ** dicom.VOILUTSequence[0].LUTDescriptor[2] - 1
        return apply_voi_lut(np.rint(values).astype(int), dicom), Depth(0, white)
    if dicom.get("WindowCenter") is not None and dicom.get("WindowWidth"):
        # The window alone, over a 1-bit range, gives shades from 0 to 1 whatever the sign of the slope.
        window = dicom[0x00281050:0x00281052]
        window.PhotometricInterpretation, window.BitsStored, window.PixelRepresentation = "MONOCHROME2", 1, 0
        window.VOILUTFunction = dicom.get("VOILUTFunction") or "LINEAR"
        return apply_voi_lut(values, window), Depth(0, 1)
    # Converters write "16 bits stored" over data of any depth, and rescaled values come with no range.
    if dicom.BitsStored < 16 and np.array_equal(values, np.arange(len(values))):
        return values, Depth(0, len(values) - 1)
    return values, "16-bit or rescaled DICOM"


def _check_inflation(content: bytes) -> None:
    """pydicom inflates a deflated file whole, however large it turns out."""
    body = _META_START + int.from_bytes(content[_META_START - 4 : _META_START], "little")
    if uid.DeflatedExplicitVRLittleEndian.encode() in content[:4096]:
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        inflater.decompress(content[body:], MAX_FILE_BYTES)
        if not inflater.eof:
            raise InputError(f"it is cut short, or unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB")


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytes:
    # libjpeg would fill the rest of a truncated frame with grey.
    if not frame.rstrip(b"\x00\xff").endswith(b"\xff\xd9"):
        raise ValueError("The frame is cut short.")
    # A buffer of the declared size refuses a frame that claims to be larger.
    buffer = bytearray(runner.rows * runner.columns * runner.samples_per_pixel * 2)
    pixels = _CODECS[runner.transfer_syntax](frame, out=buffer)
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", pixels.itemsize * 8)
    return pixels.tobytes()


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin(_PLUGIN, (__name__, "decode_frame"))
# pydicom logs the values that it finds malformed, and they may be names.
logging.getLogger("pydicom").disabled = True
