"""The example images, drawn on request. They go through the same reading as anyone's own files."""

import io
from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from PIL import Image

from biopsybench.imaging.extraction import extract
from biopsybench.imaging.labels import Layout, plan_extraction
from biopsybench.imaging.pictures import to_bytes
from biopsybench.imaging.sources import open_source, pack
from biopsybench.imaging.synthetic import draw_mammogram, draw_region, draw_slide
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.export import to_csv
from biopsybench.tables.schema import Column, Schema

Example = Literal["regions", "mammograms", "slides"]
LABELS_FILE = "labels.csv"
CREDIT = "Synthetic: drawn by biopsybench with a planted difference. It says nothing about real tissue."
_PATIENTS = {"regions": 60, "mammograms": 30, "slides": 40}


@cache
def example_zip(name: Example) -> bytes:
    """Return the images with their labels table."""
    rng = np.random.default_rng(0)
    rows, files = [], []
    for number, (picture, label) in enumerate(_cases(name, rng), 1):
        rows.append({"file": f"synthetic_{number:03}.png", **label})
        file = io.BytesIO()
        Image.fromarray(to_bytes(picture)).save(file, "png", compress_level=1)
        files.append((f"synthetic_{number:03}.png", file.getvalue()))
    return pack([(LABELS_FILE, to_csv(pd.DataFrame(rows))), *files])


def example_labels(name: Example) -> tuple[pd.DataFrame, Dataset]:
    """Return the labels' cells, and the dataset that their roles make."""
    with open_source(io.BytesIO(example_zip(name))) as source:
        cells = pd.read_csv(io.BytesIO(source.read(LABELS_FILE)), dtype=str)
    cells.index = pd.RangeIndex(1, len(cells) + 1, name="row")
    columns = (Column(name="patient", role="patient"), Column(name="diagnosis", role="outcome"))
    schema = Schema(name=f"Synthetic {name}", columns=columns, positive=("malignant",), credit=CREDIT)
    return cells, Dataset(cells[["patient", "diagnosis"]], schema)


def example_dataset(name: Example) -> Dataset:
    cells, labelled = example_labels(name)
    layout = {
        "regions": Layout(file="file", lesion_type="abnormality"),
        "mammograms": Layout(file="file", lesion_type="abnormality", centre=("x", "y"), radius="radius"),
        "slides": Layout(file="file", material="nuclei"),
    }[name]
    with open_source(io.BytesIO(example_zip(name))) as source:
        return extract(plan_extraction(cells, labelled, layout), source)


def _cases(name: Example, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, dict[str, object]]]:
    for patient in range(_PATIENTS[name]):
        malignant, calcified = patient % 2 == 1, patient % 6 < 2
        label = {"patient": f"S{patient + 1:03}", "diagnosis": "malignant" if malignant else "benign"}
        typed = {**label, "abnormality": "calcification" if calcified else "mass"}
        if name == "slides":
            yield draw_slide(rng, malignant)[0], {**label}
        elif name == "mammograms":
            picture, x, y, radius = draw_mammogram(rng, malignant, calcified)
            yield picture, {**typed, "x": x, "y": y, "radius": round(radius)}
        else:
            for _ in range(1 + (patient % 5 == 0)):
                yield draw_region(rng, malignant, calcified), {**typed}
