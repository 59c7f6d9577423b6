"""The model that ignores its inputs: what a Brier score has to improve on."""

from typing import Any, Self

import numpy as np

from biopsybench.fitting.entry import ModelEntry
from biopsybench.prognosis.estimator import SurvivalModel
from biopsybench.prognosis.years import YEARS


class KaplanMeierModel(SurvivalModel):
    def fit(self, X: Any, y: Any) -> Self:
        self.free_ = self._begin_fit(X, y).free(YEARS)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        # The same in every fold. Each fold's own rate would rank the held-out cases backwards.
        return np.zeros(len(self.encoding_.codes(X)))

    def _free(self, X: Any) -> np.ndarray:
        return np.tile(self.free_, (len(X), 1))


ENTRY = ModelEntry(
    name="kaplan_meier",
    title="Kaplan–Meier",
    description="Gives every patient the curve of the whole cohort. It shows what knowing nothing about her achieves.",
    source="Kaplan and Meier 1958",
    estimator=KaplanMeierModel,
)
