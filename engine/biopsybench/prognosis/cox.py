"""Cox regression, the reference that a prognosis model has to match."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biopsybench.errors import InputError
from biopsybench.fitting.entry import ModelEntry
from biopsybench.models.contrasts import contrast_errors, ratio_table
from biopsybench.models.scaling import learn_scaling, scaled
from biopsybench.prognosis.estimator import ProportionalHazards
from biopsybench.prognosis.partial_likelihood import maximise

# Each Newton step inverts a matrix that is square in the features.
MAX_FEATURES = 2000


@dataclass(repr=False, eq=False)
class CoxModel(ProportionalHazards):
    """The score is the log hazard ratio against the mean training case, so that folds can be pooled."""

    penalty: Annotated[
        float,
        Field(ge=0, title="Ridge penalty", description="Larger values pull the hazard ratios towards 1."),
    ] = 0.01

    def fit(self, X: Any, y: Any) -> Self:
        follow_up = self._begin_fit(X, y)
        if (features := len(self.encoding_.features)) > MAX_FEATURES:
            raise InputError(f"Cox regression takes {MAX_FEATURES:,} inputs and levels, not {features:,}. Use fewer.")
        matrix = self.encoding_.matrix(X)
        self.scaling_, self.varies_ = learn_scaling(matrix), np.ptp(matrix, axis=0) > 0
        self.scaling_[1, [feature.level is not None for feature in self.encoding_.features]] = 1
        self.weights_, covariance = maximise(scaled(matrix, self.scaling_), follow_up, self.penalty)
        self.errors_ = contrast_errors(self.encoding_, covariance)
        self._learn_baseline(X, follow_up)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return scaled(self.encoding_.matrix(X), self.scaling_) @ self.weights_

    @property
    def coef_(self) -> np.ndarray:
        """The log hazard ratio for one unit of each feature."""
        return self.weights_ / self.scaling_[1]

    def hazard_ratios(self) -> pd.DataFrame:
        """Return `input`, the `change` in words, `hazard_ratio`, `lower` and `upper`, with 95% Wald intervals."""
        return ratio_table("hazard_ratio", self.encoding_, self.weights_, self.errors_, self.scaling_[1], self.varies_)


ENTRY = ModelEntry(
    name="cox",
    title="Cox regression",
    description="The standard statistical model: each input multiplies the hazard by a fixed amount.",
    source="Cox 1972; ties after Efron 1977",
    estimator=CoxModel,
    tuning={"penalty": [0.01, 1.0, 10.0, 100.0]},
)
