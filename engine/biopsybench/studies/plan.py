"""What a study is asked to do."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from biopsybench.errors import InputError

# The last two train nothing: scores made elsewhere, and a frozen model on new cases.
SplitKind = Literal["folds", "holdout", "date", "site", "outside", "validation"]
MAX_FOLDS = 50
MAX_REPEATS = 100
MAX_SEED = 2**32 - 1


class SplitPlan(BaseModel, frozen=True):
    kind: SplitKind = "folds"
    folds: int = Field(default=10, ge=2, le=MAX_FOLDS)
    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS)
    """Cross-validation deals new folds in each repeat. The other plans keep their cases and reseed the models."""
    test_share: float = Field(default=0.3, ge=0.05, le=0.9)
    test_from: datetime.date | None = None

    @property
    def trains(self) -> bool:
        return self.kind not in ("outside", "validation")

    def describe(self) -> str:
        plan = {
            "folds": f"{self.folds}-fold cross-validation",
            "holdout": f"a stratified hold-out of {self.test_share:.0%}",
            "date": f"training before {self.test_from} and testing from that day on",
            "site": "leaving one site out",
            "outside": "scores made elsewhere",
            "validation": "a frozen model applied to these cases",
        }[self.kind]
        return plan if self.repeats == 1 else f"{plan}, repeated {self.repeats} times"


class ModelChoice(BaseModel, frozen=True):
    name: str
    """The registry entry."""
    label: str = ""
    """What the results call it: the name, unless one entry runs twice with different settings."""
    settings: dict[str, Any] = {}
    tune: bool = False
    without: tuple[str, ...] = ()
    """Inputs that this model is not given."""
    share: float = Field(default=1.0, gt=0, le=1)
    """Of each training side's patients, for a learning curve. With less than all, there is no final fit."""
    threshold: float | None = None
    """Fixed before these cases were seen, for a frozen model or scores made elsewhere."""

    @model_validator(mode="before")
    @classmethod
    def _label_by_name(cls, given: Any) -> Any:
        return {**given, "label": given.get("label") or given.get("name")} if isinstance(given, dict) else given


class Study(BaseModel, frozen=True):
    models: tuple[ModelChoice, ...]
    split: SplitPlan = SplitPlan()
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    assessment_as_input: bool = False

    @property
    def main(self) -> str:
        """The model that the headline reports, named before any result is known."""
        return self.models[0].label

    @property
    def evolving(self) -> list[str]:
        """The labels of the models that evolve a formula."""
        return [choice.label for choice in self.models if choice.name in ("gp", "dgp")]

    @property
    def is_learning_curve(self) -> bool:
        return any(choice.share < 1 for choice in self.models)

    def choice(self, label: str) -> ModelChoice:
        return next(choice for choice in self.models if choice.label == label)

    def also_without(self, inputs: Sequence[str]) -> "Study":
        """Add a twin of each model that is not given these inputs, which shows how much they add."""
        twins = [
            choice.model_copy(update={"label": f"{choice.label} without {', '.join(inputs)}", "without": tuple(inputs)})
            for choice in (self.models if inputs else ())
        ]
        return self.model_copy(update={"models": (*self.models, *twins)})


def choose_models(names: Sequence[str], assignments: Iterable[str] = (), tune: bool = False) -> tuple[ModelChoice, ...]:
    """Return a choice for each name, with the settings given as `MODEL.NAME=VALUE`."""
    settings: dict[str, dict[str, Any]] = {name: {} for name in names}
    for assignment in assignments:
        target, equals, value = (part.strip() for part in assignment.partition("="))
        model, dot, setting = target.partition(".")
        if not (equals and dot):
            raise InputError(f"'{assignment}' is not a setting. Write MODEL.NAME=VALUE, as in gp.generations=100.")
        if model not in settings:
            raise InputError(f"'{assignment}' sets {model}, which is not among the models: {', '.join(settings)}.")
        settings[model][setting] = None if value in ("None", "null") else value
    return tuple(ModelChoice(name=name, settings=chosen, tune=tune) for name, chosen in settings.items())
