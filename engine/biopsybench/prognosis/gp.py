"""Genetic programming with a survival fitness: a prognostic index that can be read."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from biopsybench.evolution.estimator import FormulaModel
from biopsybench.evolution.outcome import Outcome
from biopsybench.evolution.settings import PAPER
from biopsybench.fitting.estimator import Monitor
from biopsybench.models.gp import GP
from biopsybench.prognosis.estimator import ProportionalHazards
from biopsybench.prognosis.years import YEARS


@dataclass(repr=False, eq=False, kw_only=True)
class GPSurvival(ProportionalHazards, FormulaModel):
    """The score is the formula's log hazard ratio against the training cohort."""

    paper_settings: ClassVar[dict[str, Any]] = {name: value for name, value in PAPER.items() if name != "fitness"}
    # The other fitnesses need a yes or a no, so this is no longer a setting.
    fitness: Literal["likelihood"] = "likelihood"

    def fit(self, X: Any, y: Any, monitor: Monitor | None = None) -> Self:
        follow_up = self._begin_fit(X, y)
        self._evolve(X, Outcome.censored(follow_up.time, follow_up.event), monitor)
        self._learn_baseline(X, follow_up)
        picks = (FormulaModel.picked(self, formula.size) for formula in self.front)
        self.front_baselines_ = [follow_up.hazard(YEARS, pick._ratio(X)) for pick in picks]
        return self

    def picked(self, size: int) -> Self:
        model = super().picked(size)
        model.baseline_ = self.front_baselines_[[formula.size for formula in self.front].index(model.size_)]
        return model

    def _risk(self, X: Any) -> np.ndarray:
        return self._log_odds(X)


ENTRY = replace(
    GP,
    description="Evolves a short prognostic index that you can read, check and copy into a spreadsheet.",
    source="The search of Ludwig 2010, with the survival likelihood of LeBlanc and Crowley 1992",
    estimator=GPSurvival,
    presets={"paper": GPSurvival.paper_settings},
)
