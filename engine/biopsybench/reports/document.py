"""What a report is made of. Every string is plain text, which whoever shows it must escape."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
import plotly.graph_objects as go

if TYPE_CHECKING:
    from biopsybench.figures.printing import Picture


class Table(NamedTuple):
    caption: str
    cells: pd.DataFrame


@dataclass(frozen=True)
class Figure:
    name: str
    """Names its files, so it is unique in the report and holds no user's text."""
    caption: str
    drawn: go.Figure

    @cached_property
    def picture(self) -> "Picture":
        from biopsybench.figures.printing import Picture

        return Picture(self.drawn)

    @property
    def address(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.picture.file("svg")).decode()


class Bullets(NamedTuple):
    points: Sequence[str]


class Formula(NamedTuple):
    text: str


class KeyNumber(NamedTuple):
    label: str
    text: str
    """As `Estimate.text` writes it, with the interval in brackets."""


# A string is a paragraph.
Block = str | Table | Figure | Bullets | Formula
# What works out each section, by its title. One that comes out empty is left out.
Outline = dict[str, Callable[[], Sequence[Block]]]


@dataclass(frozen=True)
class Results:
    """All of a report that depends on the kind of outcome."""

    question: str
    answer: str
    in_short: str = ""
    numbers: Sequence[KeyNumber] = ()
    summary: Sequence[Block] = ()
    """The rest of the first page: a paragraph and one low figure."""
    cautions: Sequence[str] = ()
    """What the first page must not go without. The limitations repeat them."""
    outline: Outline = field(default_factory=dict)
    methods: Sequence[str] = ()
    """Paragraphs on the statistics. Those on the data, the split and the models are written for every outcome."""
    limitations: Sequence[str] = ()
    checklist: dict[str, str] = field(default_factory=dict)
    """Answers by TRIPOD+AI item: "12e" (measures) and "15" (output)."""


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    results: Results
    alerts: Sequence[str]
    """Failed models and the like, which stand on the first page."""
    methods: Sequence[str]
    sections: dict[str, Sequence[Block]]
    holds_rows: bool

    @property
    def figures(self) -> list[Figure]:
        parts = (self.results.summary, *self.sections.values())
        return [block for blocks in parts for block in blocks if isinstance(block, Figure)]
