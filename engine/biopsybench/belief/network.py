"""A belief network: one diagnosis, the clues that depend on it, and the bands that name a belief."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, StringConstraints, model_validator

from biopsybench.prose import capital

DIAGNOSES = ("benign", "malignant")
# Lets three thirds be typed as 0.333.
SUM_TOLERANCE = 0.0011
_SEPARATORS = str.maketrans({"_": " ", "/": " / ", "-": " - ", "–": " - "})

Name = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Probability = Annotated[float, Field(ge=0, le=1)]
Row = tuple[float, ...]


def spelling(name: str) -> str:
    """Return the form in which names are compared, so that case, spacing and the kind of dash do not matter."""
    return " ".join(name.translate(_SEPARATORS).casefold().split())


class Part(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A piece of a stored format. An unknown key is refused, since it is usually a misspelt one."""


class Clue(Part, frozen=True):
    name: Name
    label: str = ""
    description: str = ""
    outcomes: tuple[Name, ...]
    edges: Row = ()
    """Where the clue is a measurement: the highest value of each outcome but the last."""
    limits: tuple[float, float] | None = None
    """The lowest and highest measurement that makes sense."""
    benign_code: str | None = None
    parent: str | None = None
    """Another clue that this one depends on. `benign` and `malignant` then have a row for each of its outcomes."""
    benign: Row | tuple[Row, ...]
    malignant: Row | tuple[Row, ...]
    source: str = ""
    illustrative: bool = False
    schematics: dict[str, tuple[str, Probability]] = {}
    """For an outcome, the feature to draw and how marked it is."""

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ")
        return self.label or capital(words)

    def rows(self, diagnosis: str) -> list[Row]:
        given = getattr(self, diagnosis)
        return list(given) if given and isinstance(given[0], tuple) else [given]

    @property
    def table(self) -> np.ndarray:
        """P(outcome | diagnosis, parent's outcome), indexed by diagnosis, parent's outcome and outcome."""
        table = np.array([self.rows(diagnosis) for diagnosis in DIAGNOSES])
        return table / table.sum(axis=2, keepdims=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.outcomes:
            raise ValueError(f"{self.name} has no outcomes. List them.")
        _check_distinct(self.outcomes, f"outcome of {self.name}")
        if self.benign_code not in (None, *self.outcomes):
            raise ValueError(f"The benign code of {self.name}, '{self.benign_code}', must be one of its outcomes.")
        if self.edges and (len(self.edges) != len(self.outcomes) - 1 or any(a >= b for a, b in pairwise(self.edges))):
            raise ValueError(f"The edges of {self.name} must rise, and be one fewer than its outcomes.")
        for diagnosis in DIAGNOSES:
            for place, row in enumerate(self.rows(diagnosis), 1):
                where = f"The {diagnosis} probabilities of {self.name}{f' (row {place})' if self.parent else ''}"
                if len(row) != len(self.outcomes):
                    raise ValueError(f"{where} are {len(row)} numbers. Give {len(self.outcomes)}, one per outcome.")
                _check_distribution(row, where)
        return self


def flat_clue(name: str, outcomes: tuple[str, ...], **details: Any) -> Clue:
    flat = (1 / len(outcomes),) * len(outcomes)
    return Clue(name=name, outcomes=outcomes, benign=flat, malignant=flat, **details)


class Band(Part, frozen=True):
    """The beliefs in malignancy from the previous band's limit up to this one's."""

    name: Name
    label: Name
    up_to: Probability
    inclusive: bool = True


HAMILTON_BANDS = (
    Band(name="benign", label="Benign", up_to=0.1, inclusive=False),
    Band(name="equivocal_benign", label="Equivocal (B)", up_to=0.5, inclusive=False),
    Band(name="undecided", label="Undecided", up_to=0.5),
    Band(name="equivocal_malignant", label="Equivocal (M)", up_to=0.9),
    Band(name="malignant", label="Malignant", up_to=1),
)


class Prior(Part, frozen=True):
    benign: float = 0.5
    malignant: float = 0.5

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distribution((self.benign, self.malignant), "The prior probabilities")
        if min(self.benign, self.malignant) == 0:
            raise ValueError("No evidence could change a prior of 0 or 1. Choose one between them.")
        return self


class Network(Part, frozen=True):
    format: Literal[1] = 1
    name: Name = "Unnamed network"
    version: Annotated[int, Field(ge=1)] = 1
    description: str = ""
    scale: Literal["fnac", "birads"] = "fnac"
    """The reader's categories. Only an aspirate (fnac) can be inadequate."""
    prior: Prior = Field(default_factory=Prior)
    bands: tuple[Band, ...] = HAMILTON_BANDS
    clues: tuple[Clue, ...]

    @property
    def title(self) -> str:
        return f"{self.name}, version {self.version}"

    @property
    def teaching(self) -> bool:
        """Whether any probabilities are still illustrative, so that results are a teaching example."""
        return any(clue.illustrative for clue in self.clues)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @property
    def by_name(self) -> dict[str, Clue]:
        return {clue.name: clue for clue in self.clues}

    def children_first(self) -> list[Clue]:
        clues = self.by_name
        order = TopologicalSorter({clue.name: [clue.parent] if clue.parent else [] for clue in self.clues})
        return [clues[name] for name in order.static_order()][::-1]

    def band_places(self, malignant: np.ndarray | float) -> np.ndarray:
        """Return each belief's place among the bands."""
        # Rounding error must not carry a belief of exactly 0.5 or 0.9 over a limit.
        belief = np.round(malignant, 12)
        return np.sum([belief > band.up_to if band.inclusive else belief >= band.up_to for band in self.bands], axis=0)

    @model_validator(mode="before")
    @classmethod
    def _mark_illustrative(cls, given: Any) -> Any:
        """A file that calls its probabilities illustrative only in words is a teaching example all the same."""
        if not isinstance(given, dict) or not isinstance(given.get("clues"), list):
            return given
        return given | {
            "clues": [
                {"illustrative": "illustrative" in f"{given.get('name')} {clue.get('source')}".casefold()} | clue
                if isinstance(clue, dict)
                else clue
                for clue in given["clues"]
            ]
        }

    @model_validator(mode="after")
    def _check_clues(self) -> Self:
        if not self.clues:
            raise ValueError("The network has no clues. Add at least one.")
        _check_distinct((clue.name for clue in self.clues), "clue")
        _check_distinct((clue.title for clue in self.clues), "clue")
        clues = self.by_name
        for clue in self.clues:
            if clue.parent is not None and clue.parent not in clues:
                raise ValueError(f"{clue.name} depends on '{clue.parent}', which is not a clue. Keep or add that clue.")
            needed = len(clues[clue.parent].outcomes) if clue.parent else 1
            if any(len(clue.rows(diagnosis)) != needed for diagnosis in DIAGNOSES):
                each = f"each outcome of {clue.parent}" if clue.parent else "each diagnosis"
                raise ValueError(f"{clue.name} needs one row of probabilities for {each}.")
        try:
            self.children_first()
        except CycleError as cycle:
            raise ValueError(f"These clues depend on each other: {', '.join(cycle.args[1])}. Remove a link.") from None
        return self

    @model_validator(mode="after")
    def _check_bands(self) -> Self:
        _check_distinct((band.label for band in self.bands), "band")
        limits = [(band.up_to, band.inclusive) for band in self.bands]
        if limits[-1:] != [(1, True)] or any(a >= b for a, b in pairwise(limits)):
            raise ValueError("The bands' limits must rise, and the last must be 1, included.")
        return self


def _check_distinct(names: Iterable[str], what: str) -> None:
    for name, count in Counter(map(spelling, names)).items():
        if count > 1:
            raise ValueError(f"More than one {what} is called '{name}'. Rename one of them.")


def _check_distribution(row: Row, where: str) -> None:
    if min(row) < 0:
        raise ValueError(f"{where} include a negative number, {min(row):g}. Use numbers from 0 to 1.")
    if abs(sum(row) - 1) > SUM_TOLERANCE:
        raise ValueError(f"{where} sum to {sum(row):.4g}. Make them sum to 1.")
