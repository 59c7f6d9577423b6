"""Xcyt's classifier: a tree of separating planes on a few inputs, with probabilities from Parzen densities."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biopsybench.errors import InputError
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier, Monitor, Progress
from biopsybench.models.parzen import Densities, parzen_densities
from biopsybench.models.planes import Plane, count_subsets, robust_plane, search_inputs
from biopsybench.models.scaling import learn_scaling, scaled
from biopsybench.tables.dataset import Dataset

# The search solves a program per subset, so it works on a sample. The planes themselves use every case.
MAX_SEARCH_CASES = 1500
MAX_SUBSETS = 200_000
SECONDS_PER_SUBSET_AND_CASE = 6e-6
FEWEST_TO_SPLIT = 5


@dataclass(repr=False, eq=False)
class MultisurfaceClassifier(Classifier):
    search: Annotated[
        Literal["forward", "exhaustive", "none"],
        Field(title="Search for inputs", description="Add the best one at a time, try every subset, or use them all."),
    ] = "forward"
    max_inputs: Annotated[int, Field(ge=1, le=10, title="Most inputs", description="Xcyt tried up to four.")] = 4
    planes: Annotated[
        int,
        Field(ge=1, le=15, title="Most planes", description="Each further plane divides one side of an earlier one."),
    ] = 1
    random_state: int | None = None

    def fit(self, X: Any, y: Any, monitor: Monitor | None = None) -> Self:
        positive = self._begin_fit(X, y)
        matrix = self.encoding_.matrix(X)
        scaling = learn_scaling(matrix)
        owners = np.repeat(np.arange(self.n_features_in_), [len(each.fill) for each in self.encoding_.inputs])
        chosen = self._choose_inputs(scaled(matrix, scaling), positive, owners, monitor)
        self.inputs_ = [self.encoding_.inputs[place].name for place in chosen]
        self.features_ = np.flatnonzero(np.isin(owners, chosen))
        self._grow(matrix[:, self.features_], positive, scaling[:, self.features_])
        return self

    def _choose_inputs(
        self, design: np.ndarray, positive: np.ndarray, owners: np.ndarray, monitor: Monitor | None
    ) -> tuple[int, ...]:
        inputs, exhaustive = self.n_features_in_, self.search == "exhaustive"
        if self.search == "none":
            return tuple(range(inputs))
        total = count_subsets(inputs, self.max_inputs) if exhaustive else inputs * self.max_inputs
        if exhaustive and total > MAX_SUBSETS:
            raise InputError(_too_many(total))
        rng = np.random.default_rng(self.random_state)
        rows = np.concatenate(
            [rng.permutation(np.flatnonzero(positive == each))[: MAX_SEARCH_CASES // 2] for each in (0, 1)]
        )
        design, positive, tried = design[rows], positive[rows], count()

        def violation(subset: tuple[int, ...]) -> float:
            if monitor:
                monitor(Progress(next(tried) / total))
            return robust_plane(design[:, np.isin(owners, subset)], positive).violation

        return search_inputs(violation, inputs, self.max_inputs, len(rows), exhaustive)

    def _grow(self, matrix: np.ndarray, positive: np.ndarray, scaling: np.ndarray) -> None:
        """Keep dividing the side with the most errors, until there are enough planes or too few errors."""

        def errors(side: tuple[int, bool, np.ndarray]) -> int:
            return np.bincount(positive[side[2]], minlength=2).min()

        self.planes_: list[dict[str, Any]] = []
        sides = [(-1, True, np.arange(len(matrix)))]
        while sides and len(self.planes_) < self.planes:
            parent, above, rows = sides.pop()
            plane = robust_plane(scaled(matrix[rows], scaling), positive[rows])
            weights = plane.weights / scaling[1]
            gamma = plane.gamma + weights @ scaling[0]
            distances = matrix[rows] @ weights - gamma
            sides += [(len(self.planes_), side, rows[(distances > 0) == side]) for side in (False, True)]
            sides = sorted((side for side in sides if errors(side) >= FEWEST_TO_SPLIT), key=errors)
            fitted = Plane(weights, gamma, plane.violation)._asdict()
            densities = list(parzen_densities(distances, positive[rows]))
            self.planes_.append({"parent": parent, "above": above, **fitted, "densities": densities})

    def locate(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the plane that decides each case, and its distance from it, in margins towards the positive side."""
        matrix = self.encoding_.matrix(X)[:, self.features_]
        deciding, distances = np.full(len(matrix), -1), np.ones(len(matrix))
        for place, plane in enumerate(self.planes_):
            here = (deciding == plane["parent"]) & ((distances > 0) == plane["above"])
            deciding[here], distances[here] = place, (matrix[here] * plane["weights"]).sum(axis=1) - plane["gamma"]
        return deciding, distances

    def densities(self, plane: int = 0) -> Densities:
        """Return the densities of the distance, among the training cases that reach a plane."""
        return Densities(*self.planes_[plane]["densities"])

    def coefficients(self, plane: int = 0) -> pd.Series:
        """Return a plane's weights by feature, in the inputs' own units."""
        features = self.encoding_.features
        return pd.Series(self.planes_[plane]["weights"], [features[place].name for place in self.features_])

    def _risk(self, X: Any) -> np.ndarray:
        deciding, distances = self.locate(X)
        risk = np.empty(len(distances))
        for place in range(len(self.planes_)):
            risk[deciding == place] = self.densities(place).risk(distances[deciding == place])
        return risk

    def fold_notes(self) -> dict[str, Any]:
        return {"inputs": self.inputs_}


def _too_many(subsets: int) -> str:
    return (
        f"An exhaustive search would try {subsets:,} subsets of the inputs, and the limit is {MAX_SUBSETS:,}. "
        "Use the forward search, or fewer inputs."
    )


def _cost(dataset: Dataset, settings: Mapping[str, Any]) -> str | None:
    chosen = ENTRY.resolve(settings)
    if chosen["search"] != "exhaustive":
        return None
    subsets = count_subsets(dataset.inputs.shape[1], chosen["max_inputs"])
    if subsets > MAX_SUBSETS:
        return _too_many(subsets)
    seconds = subsets * min(len(dataset.cells), MAX_SEARCH_CASES) * SECONDS_PER_SUBSET_AND_CASE
    time = f"about {seconds / 60:.0f} minutes" if seconds > 90 else "a minute at most"
    return f"The exhaustive search solves {subsets:,} linear programs in every fold, which takes {time} a fold."


ENTRY = ModelEntry(
    name="msmt",
    title="Xcyt (separating planes)",
    description="A plane between the two outcomes on up to four inputs, found by linear programming.",
    source="Mangasarian, Street and Wolberg 1995",
    estimator=MultisurfaceClassifier,
    tuning={"max_inputs": [2, 4], "planes": [1, 3]},
    cost=_cost,
)
