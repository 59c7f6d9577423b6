"""Logistic regression with a light ridge penalty, and its odds ratios."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models.contrasts import contrast_errors, ratio_table
from biopsybench.models.scaling import learn_scaling, scaled

# The covariance is square in the features, so past this many the odds ratios go without intervals.
MAX_FEATURES_WITH_INTERVALS = 1000


@dataclass(repr=False, eq=False)
class LogisticClassifier(Classifier):
    penalty: Annotated[
        float,
        Field(ge=1e-6, title="Ridge penalty", description="Larger values pull the odds ratios towards 1."),
    ] = 1.0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        from sklearn.linear_model import LogisticRegression

        positive = self._begin_fit(X, y)
        matrix = self.encoding_.matrix(X)
        self.scaling_, self.varies_ = learn_scaling(matrix), np.ptp(matrix, axis=0) > 0
        # Standardising the indicator of a rare level would all but free it from the penalty.
        self.scaling_[1, [feature.level is not None for feature in self.encoding_.features]] = 1
        design = scaled(matrix, self.scaling_)
        narrow = design.shape[1] <= min(len(design), MAX_FEATURES_WITH_INTERVALS)
        solver = "newton-cholesky" if narrow else "lbfgs"
        fit = LogisticRegression(C=1 / self.penalty, solver=solver, tol=1e-8, max_iter=1000).fit(design, positive)
        self.weights_, self.intercept_ = fit.coef_[0], float(fit.intercept_[0])
        self.errors_ = self._standard_errors(design, positive, groups)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return expit(scaled(self.encoding_.matrix(X), self.scaling_) @ self.weights_ + self.intercept_)

    def odds_ratios(self) -> pd.DataFrame:
        """Return `input`, the `change` in words, `odds_ratio`, `lower` and `upper`, with 95% Wald intervals."""
        return ratio_table("odds_ratio", self.encoding_, self.weights_, self.errors_, self.scaling_[1], self.varies_)

    def _standard_errors(self, design: np.ndarray, positive: np.ndarray, groups: Any) -> np.ndarray:
        """Return each contrast's standard error, which is cluster-robust where a patient has several rows."""
        if design.shape[1] > MAX_FEATURES_WITH_INTERVALS:
            return np.full(design.shape[1], np.nan)
        risk = expit(design @ self.weights_ + self.intercept_)
        design = np.column_stack([design, np.ones(len(design))])
        ridge = np.diag([*[self.penalty] * len(self.weights_), 0])
        covariance = np.linalg.inv(design.T * (risk * (1 - risk)) @ design + ridge)
        if groups is not None and pd.Index(groups).has_duplicates:
            by_patient = pd.DataFrame(design * (positive - risk)[:, None]).groupby(np.asarray(groups)).sum().to_numpy()
            covariance = covariance @ (by_patient.T @ by_patient + ridge) @ covariance
        return contrast_errors(self.encoding_, covariance)


ENTRY = ModelEntry(
    name="logistic",
    title="Logistic regression",
    description="The standard statistical model: each input multiplies the odds by a fixed amount.",
    source="Cox 1958; ridge penalty after le Cessie and van Houwelingen 1992",
    estimator=LogisticClassifier,
    tuning={"penalty": [0.1, 1.0, 10.0, 100.0]},
)
