"""What a labels table says about its images: which file, where the lesion lies, and what type it is."""

import re
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, Field

from biopsybench.errors import InputError
from biopsybench.imaging.regions import YFrom
from biopsybench.tables.choices import Choices
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column, Schema

MAX_ROWS = 20_000
LESION_TYPE = "lesion type"
CALCIFICATIONS, MASSES, OTHER = "calcification", "mass", "other"

_NAMES = {
    "file": r"(image|img)? ?(file|path) ?(name|path)?|image|img|image name|refnum",
    "x": r"(cent(re|er) )?x( cent(re|er))?( from left)?",
    "y": r"(cent(re|er) )?y( cent(re|er))?( from (top|bottom))?",
    "radius": r"(lesion )?(radius|r)( px| pixels)?",
    "mask": r"(label |nuclei )?mask( file| path| name)?",
}
# MIAS writes its masses as circumscribed, spiculated and miscellaneous.
_TYPES = {CALCIFICATIONS: r"(micro)?.?calc(s|ification.*)?", MASSES: r".*\bmass(es)?\b.*|circ|spic|misc"}


class Layout(BaseModel, frozen=True):
    """The labels' columns that describe the images, and how to read those."""

    material: Literal["regions", "nuclei"] = "regions"
    file: str
    centre: tuple[str, str] | None = None
    radius: str | None = None
    y_from: YFrom = "top"
    lesion_type: str | None = None
    mask: str | None = None
    smallest: int = Field(default=8, ge=4, le=500)
    """The width in pixels below which a dark spot is not a nucleus."""
    bits: int | None = Field(default=None, ge=8, le=16)
    """In use in the files that do not say. By default it is found from the images."""


class Label(BaseModel, frozen=True):
    row: int
    file: str
    x: str = ""
    y: str = ""
    radius: str = ""
    mask: str = ""


class Extraction(BaseModel, frozen=True):
    """All that is needed, beside the images, to make the dataset. It travels to a worker as JSON."""

    layout: Layout
    labels: list[Label]
    base: Schema
    cells: dict[str, list[str]]
    """The columns of `base`, in the order of `labels`."""


def recognise(cells: pd.DataFrame) -> dict[str, str]:
    """Return the columns that are plainly the `file`, `x`, `y`, `radius`, `mask` and `lesion_type`."""
    found: dict[str, str] = {}
    for name in reversed(cells.columns):
        words = re.sub(r"[\W_]+", " ", name).strip().lower()
        found |= {part: name for part, pattern in _NAMES.items() if re.fullmatch(pattern, words)}
    if "file" in cells:
        found["file"] = "file"
    known = {name: lesion_types(cells[name]).ne(OTHER).mean() for name in cells if name not in found.values()}
    if max(known.values(), default=0) >= 0.5:
        found["lesion_type"] = max(known, key=known.__getitem__)
    return found


def y_origin(column: str) -> YFrom:
    return "bottom" if "bottom" in column.lower() else "top"


def lesion_types(cells: pd.Series) -> pd.Series:
    def named(cell: str) -> str:
        return next((name for name, pattern in _TYPES.items() if re.fullmatch(pattern, cell.strip().lower())), OTHER)

    return cells.map({cell: named(cell) for cell in cells.unique()})


def read_labels(cells: pd.DataFrame, layout: Layout) -> list[Label]:
    if len(cells) > MAX_ROWS:
        raise InputError(f"The labels have {len(cells):,} rows, and the limit is {MAX_ROWS:,}. Use a sample of them.")
    x, y = layout.centre or (None, None)
    parts = {"file": layout.file, "x": x, "y": y, "radius": layout.radius, "mask": layout.mask}
    table = pd.DataFrame({part: cells[name].str.strip() for part, name in parts.items() if name})
    return [Label(row=row, **given) for row, given in table.to_dict("index").items()]


def label_choices(layout: Layout, given: Choices) -> Choices:
    """No column is an input unless she lists it, and a centre or a lesion's type is not taken for anything else."""
    described = (*(layout.centre or ()), layout.radius, layout.lesion_type, layout.mask)
    return given.but(inputs=given.inputs or (), roles=dict.fromkeys(filter(None, described), "ignored") | given.roles)


def plan_extraction(cells: pd.DataFrame, labelled: Dataset, layout: Layout) -> Extraction:
    """Join the labels' own cells to the dataset that their roles make.

    File names often hold a patient's name or number, so neither they nor any unused column is kept.
    """
    if labelled.outcome_kind != "binary":
        raise InputError("Images are compared on a diagnosis, not a time. Name its column as the outcome.")
    cells = cells.loc[labelled.cells.index]
    columns = [column for column in labelled.schema.columns if column.role != "ignored"]
    kept = {column.name: labelled.cells[column.name].tolist() for column in columns}
    if layout.lesion_type:
        name = f"{LESION_TYPE} (grouped)" if LESION_TYPE in kept else LESION_TYPE
        columns.append(Column(name=name, role="ignored", levels=(MASSES, CALCIFICATIONS, OTHER)))
        kept[name] = lesion_types(cells[layout.lesion_type]).tolist()
    changes: dict[str, Any] = {"columns": tuple(columns)}
    if layout.material == "nuclei" and not labelled.with_role("assessment"):
        changes |= {"scale": "fnac", "words": labelled.schema.words.model_copy(update={"reader": "cytologist"})}
    base = labelled.schema.model_copy(update=changes)
    return Extraction(layout=layout, labels=read_labels(cells, layout), base=base, cells=kept)


def type_column(dataset: Dataset) -> Column | None:
    return next((column for column in dataset.with_role("ignored") if column.name.startswith(LESION_TYPE)), None)
