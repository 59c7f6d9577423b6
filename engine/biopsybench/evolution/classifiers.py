"""Genetic programming and distributed genetic programming as scikit-learn classifiers, after Ludwig (2010)."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from biopsybench.errors import InputError
from biopsybench.evolution.estimator import FormulaModel
from biopsybench.evolution.outcome import Outcome
from biopsybench.evolution.settings import PAPER, PAPER_ISLANDS, setting
from biopsybench.fitting.estimator import Classifier, Monitor


@dataclass(repr=False, eq=False, kw_only=True)
class GPClassifier(Classifier, FormulaModel):
    """Evolves a formula in one population. The defaults are our best search; `paper()` gives the paper's.

    After `fit`, `formula_` is the formula as text, `size_` its number of nodes, and `evaluations_` the population
    times the generations that ran.
    """

    def fit(self, X: Any, y: Any, monitor: Monitor | None = None) -> Self:
        self._evolve(X, Outcome.binary(self._begin_fit(X, y)), monitor)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return expit(self._log_odds(X))


@dataclass(repr=False, eq=False, kw_only=True)
class DGPClassifier(GPClassifier):
    """Divides the population among islands in a ring. They run on `n_jobs` threads, which never changes the result."""

    paper_settings: ClassVar[dict[str, Any]] = PAPER | PAPER_ISLANDS

    islands: Annotated[int, setting("Islands", "The population is divided among them.", ge=1, le=100)] = 8
    migrants: Annotated[
        int, setting("Migrants", "How many of an island's best are copied to the next.", ge=0, le=1000)
    ] = 2
    migration_interval: Annotated[int, setting("Migration interval", "Generations between migrations.", ge=1)] = 25

    def _ring(self) -> tuple[int, ...]:
        needed = self.islands * max(2, self.migrants + 1)
        if self.population_size < needed:
            raise InputError(
                f"{self.islands} islands with {self.migrants} migrants need a population of at least {needed}. "
                "Raise the population, or use fewer islands or migrants."
            )
        return self.islands, self.migrants, self.migration_interval
