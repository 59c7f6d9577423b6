"""A finished formula: a tree in the inputs' own units, and the straight line from its value to the log-odds."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from deap import gp

from biopsybench.evolution import trees


@dataclass(frozen=True, eq=False)
class Formula:
    tree: gp.PrimitiveTree
    intercept: float
    slope: float
    fallback: float
    """The log-odds where the tree overflows: those of the training cases as a whole."""
    cost: float
    """The training loss with the price of the nodes, by which the search ranks it."""
    training_auc: float | None = None
    """On the cases that it was fitted to, so it flatters. None for a censored outcome."""

    @property
    def size(self) -> int:
        return len(self.tree)

    def log_odds(self, matrix: np.ndarray) -> np.ndarray:
        """Return finite log-odds, or log hazard ratios for a censored outcome."""
        with np.errstate(all="ignore"):
            line = self.intercept + self.slope * trees.evaluate(self.tree, matrix)
        return np.where(np.isfinite(line), line, self.fallback)

    def to_plain(self) -> dict[str, Any]:
        return {**vars(self), "tree": trees.to_tokens(self.tree)}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        return cls(**{**plain, "tree": trees.from_tokens(plain["tree"])})
