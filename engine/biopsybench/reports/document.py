"""What a report is made of. Every string is plain text, which whoever shows it must escape."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from biopsybench.evaluation.rule import PUBLISHED_SENSITIVITY, Rule


@dataclass(frozen=True)
class Reading:
    """How a study's scores are judged. Without a rule, the study's own applies."""

    rule: Rule | None = None
    zero_positive: bool = False
    sensitivities: tuple[float, float] = (0.9, 1.0)
    target: float = PUBLISHED_SENSITIVITY
    horizon: float | None = None
    """In years, for a censored outcome, which ignores the other fields."""


class Table(NamedTuple):
    caption: str
    cells: pd.DataFrame


class Figure(NamedTuple):
    name: str
    """Names its files, so it is unique in the report and holds no user's text."""
    caption: str
    drawn: go.Figure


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


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Results:
    """All of a report that depends on the kind of outcome."""

    question: str
    answer: str
    numbers: Sequence[KeyNumber] = ()
    summary: Sequence[Block] = ()
    """The rest of the first page: a paragraph and one low figure."""
    cautions: Sequence[str] = ()
    """What the first page must not go without. The limitations repeat them."""
    sections: Sequence[Section] = ()
    methods: Sequence[str] = ()
    """Paragraphs on the statistics. Those on the data, the split and the models are written for every outcome."""
    limitations: Sequence[str] = ()
    checklist: dict[str, str] = field(default_factory=dict)
    """Answers by TRIPOD+AI item, such as "12e" (measures), "15" (output) and "23a" (performance)."""


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    results: Results
    alerts: Sequence[str]
    """Failed models and the like, which stand on the first page."""
    methods: Sequence[str]
    sections: Sequence[Section]
    holds_rows: bool

    @property
    def figures(self) -> list[Figure]:
        blocks = [*self.results.summary, *(block for section in self.sections for block in section.blocks)]
        return [block for block in blocks if isinstance(block, Figure)]
