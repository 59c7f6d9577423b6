"""A random forest, grown by scikit-learn and kept as arrays."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models.tree_ensemble import Tree, pack, sum_of_leaves

# Bounds the time to grow a tree and the size of the stored model, however large the table.
MAX_CASES_PER_TREE = 10_000


@dataclass(repr=False, eq=False)
class ForestClassifier(Classifier):
    trees: Annotated[int, Field(ge=1, le=2000, title="Trees", description="More trees give steadier scores.")] = 200
    min_leaf: Annotated[
        int, Field(ge=1, title="Fewest cases in a leaf", description="Larger leaves give smoother scores.")
    ] = 5
    random_state: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn.ensemble import RandomForestClassifier

        positive = self._begin_fit(X, y)
        forest = RandomForestClassifier(
            self.trees,
            min_samples_leaf=self.min_leaf,
            max_samples=min(len(positive), MAX_CASES_PER_TREE),
            random_state=self.random_state,
        ).fit(self._single_precision(X), positive)
        grown = (each.tree_ for each in forest.estimators_)
        self.trees_ = pack(
            Tree(t.children_left < 0, t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0, 1])
            for t in grown
        )
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return sum_of_leaves(self.trees_, self._single_precision(X)) / len(self.trees_["roots"])

    def _single_precision(self, X: Any) -> np.ndarray:
        """Round the inputs as scikit-learn does before it compares them with a threshold."""
        largest = np.finfo(np.float32).max
        return self.encoding_.matrix(X).clip(-largest, largest).astype(np.float32)


ENTRY = ModelEntry(
    name="forest",
    title="Random forest",
    description="The average of many decision trees, each grown on a resample of the cases.",
    source="Breiman 2001",
    estimator=ForestClassifier,
    tuning={"min_leaf": [2, 5, 20]},
)
