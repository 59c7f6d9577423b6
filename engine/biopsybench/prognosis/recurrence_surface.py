"""Recurrence surface approximation (Street, Mangasarian and Wolberg 1995): a linear program for the time to recur."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.fitting.entry import ModelEntry
from biopsybench.models.scaling import learn_scaling, scaled
from biopsybench.prognosis.estimator import ProportionalHazards
from biopsybench.prognosis.partial_likelihood import maximise
from biopsybench.prognosis.survival import FollowUp


@dataclass(repr=False, eq=False)
class RecurrenceSurface(ProportionalHazards):
    """The score is minus the predicted years. The method has no curve, so a Cox fit to that score supplies one."""

    early: Annotated[
        float,
        Field(ge=0, le=1, title="Cost of being early", description="For a recurrence, as a share of being late."),
    ] = 0.1
    sparsity: Annotated[
        float, Field(ge=0, le=100, title="Sparsity", description="Larger values leave more inputs out.")
    ] = 0.5

    def fit(self, X: Any, y: Any) -> Self:
        follow_up = self._begin_fit(X, y)
        matrix = self.encoding_.matrix(X)
        self.scaling_ = learn_scaling(matrix)
        design = scaled(matrix, self.scaling_)
        self.weights_, self.intercept_ = self._solve(design, follow_up)
        self.slope_ = float(maximise(design @ self.weights_[:, None], follow_up, 0.01)[0][0])
        self._learn_baseline(X, follow_up)
        return self

    def _solve(self, design: np.ndarray, follow_up: FollowUp) -> tuple[np.ndarray, float]:
        """Solve the dual, which has a constraint per feature rather than per case. Its multipliers are the plane."""
        from scipy.optimize import linprog

        event, (cases, features) = follow_up.event, design.shape
        # Recurrences and censored cases weigh the same in all, however many there are of each.
        weight = cases / np.bincount(event)[event.astype(int)]
        costs = weight[:, None] * np.where(event[:, None], [-1, self.early], [0, 1])
        # An input pays for its weight in units of the pull that a column of noise would have.
        price = self.sparsity * np.linalg.norm(weight)
        solution = linprog(
            -np.append(follow_up.time, np.zeros(features)),
            A_eq=np.block([[design.T, np.eye(features)], [np.ones(cases), np.zeros(features)]]),
            b_eq=np.zeros(features + 1),
            bounds=np.vstack([costs, np.tile([-price, price], (features, 1))]),
            options={"presolve": False},
        )
        if not solution.success:
            raise ArithmeticError(f"The linear program was not solved. {solution.message}")
        plane = -solution.eqlin.marginals
        return np.where(np.abs(plane[:-1]) < 1e-9, 0, plane[:-1]), float(plane[-1])

    def predict_years(self, X: Any) -> np.ndarray:
        return scaled(self.encoding_.matrix(X), self.scaling_) @ self.weights_ + self.intercept_

    def _risk(self, X: Any) -> np.ndarray:
        return -self.predict_years(X)

    def _log_ratio(self, X: Any) -> np.ndarray:
        return self.slope_ * (self.predict_years(X) - self.intercept_)

    def fold_notes(self) -> dict[str, Any]:
        used = [each.input.name for each, weight in zip(self.encoding_.features, self.weights_, strict=True) if weight]
        return {"inputs": list(dict.fromkeys(used))}


ENTRY = ModelEntry(
    name="recurrence_surface",
    title="Recurrence surface",
    description="A plane through the inputs that predicts the time until the event, found by a linear program.",
    source="Street, Mangasarian and Wolberg 1995",
    estimator=RecurrenceSurface,
    tuning={"sparsity": [0.1, 0.5, 1.0]},
)
