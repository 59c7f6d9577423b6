"""Image files as scanners and converters write them."""

import io

import numpy as np
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

PATIENT_NAME, PATIENT_ID = "Quillfeather^Zenobia", "MRN-5550123"


def noise(seed=0, shape=(64, 80), white=255):
    pixels = np.random.default_rng(seed).integers(0, white + 1, shape)
    pixels[0, :2] = 0, white
    return pixels.astype(np.uint8 if white < 256 else np.uint16)


def saved(pixels, kind="png", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def pgm(pixels, white, plain=False):
    header = f"P{2 if plain else 5}\n# scanner\n{pixels.shape[1]} {pixels.shape[0]}\n{white}\n".encode()
    return header + (" ".join(map(str, pixels.ravel())).encode() if plain else pixels.astype(">u2").tobytes())


def dicom(pixels, bits, photometric="MONOCHROME2", syntax=uid.ExplicitVRLittleEndian, encode=None, **elements):
    made = Dataset()
    made.file_meta = FileMetaDataset()
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    made.SOPClassUID = uid.DigitalMammographyXRayImageStorageForPresentation
    made.PatientName, made.PatientID = PATIENT_NAME, PATIENT_ID
    made.set_pixel_data(pixels, photometric, bits)
    made.update(elements)
    if syntax == uid.RLELossless:
        made.compress(syntax)
    made.file_meta.TransferSyntaxUID = syntax
    if encode:
        made.PixelData = encapsulate([bytes(encode(pixels))])
        made["PixelData"].VR = "OB"
    file = io.BytesIO()
    made.save_as(file, enforce_file_format=True)
    return file.getvalue()
