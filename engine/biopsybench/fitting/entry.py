"""A model's registry entry, from which its form, its command-line settings and its checks derive."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, get_origin, get_type_hints

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from biopsybench.errors import InputError
from biopsybench.fitting.estimator import Model
from biopsybench.tables.dataset import Dataset


@dataclass(frozen=True)
class ModelEntry:
    name: str
    title: str
    description: str
    source: str
    estimator: type[Model]
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    tuning: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The grid that nested cross-validation searches."""
    inputs: Callable[[Dataset], pd.DataFrame] = lambda dataset: dataset.inputs
    unsuitable: Callable[[Dataset], str | None] = lambda dataset: None
    """Say why this model cannot be trained on a dataset."""
    cost: Callable[[Dataset, Mapping[str, Any]], str | None] = lambda dataset, settings: None
    """Say, before training, what unusually expensive settings will cost."""
    holds_cases: bool = False
    """Whether a fit contains training rows, and so is as private as its dataset."""

    @cached_property
    def settings(self) -> type[BaseModel]:
        """The estimator's parameters that are written `Annotated[type, Field(title=…, description=…)]`."""
        hints = get_type_hints(self.estimator.__init__, include_extras=True)
        fields: dict[str, Any] = {
            name: (hints[name], parameter.default)
            for name, parameter in inspect.signature(self.estimator).parameters.items()
            if get_origin(hints.get(name)) is Annotated
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)

    def resolve(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Return every setting's checked value, given some of them (perhaps as text) and perhaps a `preset`."""
        chosen = dict(chosen)
        preset = chosen.pop("preset", "default")
        if preset != "default" and preset not in self.presets:
            raise InputError(f"{self.name} has no preset '{preset}'. Use {' or '.join(['default', *self.presets])}.")
        try:
            return self.settings(**{**self.presets.get(preset, {}), **chosen}).model_dump()
        except ValidationError as invalid:
            error = invalid.errors()[0]
            name = error["loc"][0]
            if error["type"] == "extra_forbidden":
                known = ", ".join(self.settings.model_fields) or "none"
                raise InputError(f"{self.name} has no setting '{name}'. Its settings are: {known}.") from None
            raise InputError(f"{self.name}.{name} cannot be '{error['input']}'. {error['msg']}.") from None

    def build(self, chosen: Mapping[str, Any], seed: int = 0) -> Model:
        model = self.estimator(**self.resolve(chosen))
        return model.set_params(random_state=seed) if "random_state" in model.get_params() else model
