"""A support vector machine with a Gaussian kernel, and Platt's map from its margin to a probability."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from scipy.special import expit

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.fitting.folds import patient_folds
from biopsybench.models.limits import at_most_rows
from biopsybench.models.scaling import learn_scaling, scaled

CALIBRATION_FOLDS = 3
ROWS_PER_BLOCK = 500


@dataclass(repr=False, eq=False)
class SupportVectorClassifier(Classifier):
    cost: Annotated[
        float, Field(gt=0, le=1000, title="Cost of an error (C)", description="Larger values follow the cases closely.")
    ] = 1.0
    width: Annotated[
        float,
        Field(
            ge=0.01, le=100, title="Kernel width", description="Relative to the spread of the cases. Wider is smoother."
        ),
    ] = 2.0
    random_state: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        from sklearn.svm import SVC

        positive = self._begin_fit(X, y)
        matrix = self.encoding_.matrix(X)
        self.scaling_ = learn_scaling(matrix)
        design = scaled(matrix, self.scaling_)
        self.gamma_ = 1 / (design.shape[1] * self.width**2)
        machine = SVC(C=self.cost, gamma=self.gamma_).fit(design, positive)
        self.vectors_, self.weights_ = machine.support_vectors_, machine.dual_coef_[0]
        self.intercept_ = float(machine.intercept_[0])

        # Margins on training cases are too confident, so the map is fitted to held-out ones where there are any.
        patients = np.arange(len(design)) if groups is None else np.asarray(groups)
        folds = patient_folds(positive, patients, CALIBRATION_FOLDS, self.random_state or 0)
        margins = np.empty(len(design))
        for held_out in (folds == fold for fold in np.unique(folds)):
            if len(set(positive[~held_out])) == 2:
                margins[held_out] = machine.fit(design[~held_out], positive[~held_out]).decision_function(
                    design[held_out]
                )
            else:
                margins[held_out] = self._margin(design[held_out])
        self.platt_ = _platt(margins, positive)
        return self

    def _margin(self, design: np.ndarray) -> np.ndarray:
        from sklearn.metrics.pairwise import rbf_kernel

        margin = np.empty(len(design))
        for start in range(0, len(design), ROWS_PER_BLOCK):
            block = slice(start, start + ROWS_PER_BLOCK)
            margin[block] = rbf_kernel(design[block], self.vectors_, gamma=self.gamma_) @ self.weights_
        return margin + self.intercept_

    def _risk(self, X: Any) -> np.ndarray:
        slope, offset = self.platt_
        return expit(slope * self._margin(scaled(self.encoding_.matrix(X), self.scaling_)) + offset)


def _platt(margins: np.ndarray, positive: np.ndarray) -> list[float]:
    """Return the slope and offset of the logistic map. The ridge keeps them finite when the classes separate."""
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression(C=10).fit(margins[:, None], positive)
    return [fit.coef_.item(), fit.intercept_.item()]


ENTRY = ModelEntry(
    name="svm",
    title="Support vector machine",
    description="A smooth boundary with the widest margin between the two outcomes.",
    source="Cortes and Vapnik 1995; probabilities after Platt 1999",
    estimator=SupportVectorClassifier,
    tuning={"cost": [0.3, 3.0], "width": [1.0, 2.0, 4.0]},
    unsuitable=at_most_rows(20_000),
    holds_cases=True,
)
