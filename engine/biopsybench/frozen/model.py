"""A fit with its card."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biopsybench.frozen.card import Card
from biopsybench.models.registry import model_entry
from biopsybench.prognosis.years import COLUMNS, USUAL_HORIZON

if TYPE_CHECKING:
    from biopsybench.fitting.entry import ModelEntry
    from biopsybench.fitting.estimator import Model

HOLDS_CASES = "This model holds training cases, so it is as private as its dataset, and so is its file."


@dataclass(frozen=True, eq=False)
class FrozenModel:
    card: Card
    estimator: "Model"
    """Its own scores leave out any recalibration."""

    @property
    def entry(self) -> "ModelEntry":
        return model_entry(self.card.name, self.card.outcome_kind)

    @property
    def holds_cases(self) -> bool:
        return self.entry.holds_cases

    @cached_property
    def content(self) -> dict[str, Any]:
        return {"card": self.card.model_dump(mode="json"), "fit": self.estimator.to_state()}

    @cached_property
    def identity(self) -> str:
        return checksum(self.content)

    def but(self, **changes: Any) -> "FrozenModel":
        return FrozenModel(self.card.model_copy(update=changes), self.estimator)

    def score_columns(self, inputs: pd.DataFrame) -> dict[str, np.ndarray]:
        columns = self.estimator.score_columns(inputs[[each.name for each in self.card.profiles]])
        for each in self.card.recalibrations:
            if self.card.outcome_kind == "binary":
                columns["score"] = each.apply(columns["score"])
            else:
                columns |= {name: columns[name] ** np.exp(each.intercept) for name in COLUMNS if name in columns}
        return columns

    def scores(self, inputs: pd.DataFrame) -> np.ndarray:
        return self.score_columns(inputs)["score"]

    def risks(self, inputs: pd.DataFrame) -> np.ndarray:
        """Return the chance of the positive outcome, or of the event within `horizon` years."""
        if self.card.outcome_kind == "binary":
            return self.scores(inputs)
        return 1 - self.predict_survival(inputs)[:, self.horizon - 1]

    def predict_survival(self, inputs: pd.DataFrame) -> np.ndarray:
        return pd.DataFrame(self.score_columns(inputs)).filter(COLUMNS).to_numpy()

    @property
    def cohort(self) -> pd.DataFrame:
        return self.estimator.cohort

    @property
    def horizon(self) -> int:
        return min(USUAL_HORIZON, len(self.cohort) - 1)


def checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
