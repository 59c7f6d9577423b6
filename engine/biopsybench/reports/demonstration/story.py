"""What the home page says. Reading it needs neither compiled code nor a model."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict

from biopsybench.evaluation.estimate import Estimate
from biopsybench.paths import DATA
from biopsybench.tables.schema import Words

FOLDER = DATA / "demonstration"
EXAMPLE = "mammographic"
# The models that the visitor's own patient is shown to. The first is the study's main one.
FROZEN = ("gp", "dgp", "logistic")

# A table, by column.
Columns = dict[str, list[Any]]


class Part(BaseModel, frozen=True):
    model_config = ConfigDict(ser_json_inf_nan="constants")


class Answer(Part, frozen=True, from_attributes=True):
    """The parts of a `Headline` that a page shows."""

    in_short: str
    answer: str
    sentences: tuple[str, ...]
    cautions: tuple[str, ...]
    labels: tuple[str, str, str]
    spared: Estimate
    missed: Estimate
    risk: Estimate


class SecondLook(Part, frozen=True):
    """The main model on the category that it may downgrade."""

    category: str
    lesions: int
    cancers: int
    spared: Estimate
    missed: Estimate


class Story(Part, frozen=True):
    words: Words
    credit: str
    split: str
    titles: dict[str, str]
    prevalence: Estimate
    answer: Answer
    decisions: dict[str, Columns]
    """By what the models are asked to find."""
    verdicts: tuple[str, ...]
    roc: Columns
    reader_points: Columns
    category_rates: Columns
    second_look: SecondLook


@cache
def shipped_story() -> Story:
    return Story.model_validate_json((FOLDER / "story.json").read_bytes())
