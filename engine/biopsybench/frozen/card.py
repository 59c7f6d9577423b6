"""Everything that a frozen model says about itself. This is a stored format: see `format.VERSION`."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator
from scipy.special import expit, logit

from biopsybench.frozen.held_out import HeldOut, Merit
from biopsybench.frozen.novelty import Spread
from biopsybench.frozen.profile import Profile
from biopsybench.prose import percent
from biopsybench.tables.schema import Column, OutcomeKind, Words

_NEAREST_TO_CERTAIN = 1e-9


class Source(BaseModel, frozen=True):
    """A dataset that the model learned from."""

    name: str
    hash: str
    rows: int
    patients: int = Field(gt=0)
    positives: int


class Recalibration(BaseModel, frozen=True, allow_inf_nan=False):
    """A straight line from the old log-odds to the new. For a censored outcome, the log of a hazard ratio alone."""

    source: Source
    intercept: float
    slope: float = Field(gt=0)

    def apply(self, risks: Any) -> Any:
        return expit(self.intercept + self.slope * log_odds(risks))


def log_odds(risks: Any) -> Any:
    return logit(np.clip(risks, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN))


class Card(BaseModel, frozen=True, allow_inf_nan=False):
    name: str
    """The registry entry."""
    label: str
    version: int = 1
    outcome_kind: OutcomeKind
    settings: dict[str, Any]
    seed: int
    software: dict[str, str]
    training: Source
    words: Words
    origin: str
    birads: bool
    """Whether its risks may be read against the BI-RADS bands."""
    profiles: tuple[Profile, ...] = Field(min_length=1)
    spread: Spread | None
    tested_by: str
    merit: Merit | None
    held_out: HeldOut | None = None
    threshold: float | None = None
    threshold_aim: str = ""
    recalibrations: tuple[Recalibration, ...] = ()

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if len({each.name for each in self.profiles}) < len(self.profiles):
            raise ValueError("two inputs share a name")
        if self.outcome_kind == "binary" and not (self.held_out and self.threshold is not None):
            raise ValueError("a binary outcome needs a threshold and held-out results")
        return self

    @property
    def columns(self) -> list[Column]:
        return [each.column for each in self.profiles]

    @property
    def data_hash(self) -> str:
        return self.training.hash

    @property
    def sources(self) -> list[Source]:
        return [self.training, *(each.source for each in self.recalibrations)]

    def describe(self) -> list[str]:
        """Return plain sentences on what the model is."""
        training = self.training
        sentences = [f"{self.label} was fitted on all {training.rows:,} rows of “{training.name}”."]
        if self.merit:
            sentences.append(f"By {self.tested_by}, it reached {self.merit}.")
        for each in self.recalibrations:
            change = f"intercept {each.intercept:.2f}, slope {each.slope:.2f}"
            if self.outcome_kind == "censored":
                change = f"hazard multiplied by {np.exp(each.intercept):.2f}"
            sentences.append(f"Its risks were recalibrated on “{each.source.name}” ({change}).")
        if self.threshold is not None:
            sentences.append(
                f"It flags a risk of {percent(self.threshold)} or more, which was chosen on held-out scores "
                f"to find {self.threshold_aim}."
            )
        return sentences
