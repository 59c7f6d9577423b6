"""What a table's columns mean: roles, types, word labels and findings."""

from typing import Literal

from pydantic import BaseModel

# "outcome" is the event when there is a "time" column. An "image" cell is for models that read pixels.
Role = Literal["outcome", "time", "patient", "lesion", "assessment", "date", "site", "input", "image", "ignored"]
Kind = Literal["number", "ordinal", "nominal"]
OutcomeKind = Literal["binary", "censored"]
Selection = Literal["biopsied", "all_assessed", "unknown"]
Scale = Literal["birads", "fnac"]


class Column(BaseModel, frozen=True):
    name: str
    role: Role
    kind: Kind = "nominal"
    levels: tuple[str, ...] = ()
    """Word labels, in order where the column is ordinal."""
    codes: dict[str, str] = {}
    """How the file wrote each label, where the two differ. The cells hold the labels."""
    unit: str = ""
    also_input: bool = False
    """An assessment that the user listed among the inputs."""


class Finding(BaseModel, frozen=True):
    """Something that was dropped, recoded or looks wrong, which the user must be able to see."""

    message: str
    column: str | None = None
    rows: tuple[int, ...] = ()
    """The first thousand rows concerned."""
    level: Literal["privacy", "warning", "note"] = "note"
    excluded: tuple[int, str] | None = None
    """How many rows were left out, and with what, in words that quote no single row."""


class Words(BaseModel, frozen=True):
    """The dataset's own terms, from which every sentence is built."""

    positive: str = "malignant"
    negative: str = "benign"
    positive_noun: str = "cancer"
    positive_plural: str = "cancers"
    unit: str = "lesion"
    units: str = "lesions"
    procedure: str = "biopsy"
    procedures: str = "biopsies"
    reader: str = "radiologist"
    endpoint: str = ""
    censoring: str = ""
    """A sentence on how deaths without the endpoint were counted, where that is known."""


class Schema(BaseModel, frozen=True):
    name: str
    columns: tuple[Column, ...]
    positive: tuple[str, ...]
    """The outcome cells that mean malignant, or that the event happened."""
    findings: tuple[Finding, ...] = ()
    words: Words = Words()
    selection: Selection = "biopsied"
    scale: Scale = "birads"
    origin: str = ""
    """Names the instrument, where columns of the same name are not interchangeable with another's."""
    credit: str = ""
