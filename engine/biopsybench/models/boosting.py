"""Gradient-boosted trees, grown by scikit-learn and kept as arrays."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from scipy.special import expit

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models.tree_ensemble import Tree, pack, sum_of_leaves


@dataclass(repr=False, eq=False)
class BoostingClassifier(Classifier):
    trees: Annotated[
        int, Field(ge=1, le=5000, title="Trees", description="Each one corrects the errors of those before it.")
    ] = 100
    depth: Annotated[
        int, Field(ge=1, le=12, title="Depth of a tree", description="How many inputs can act together.")
    ] = 3
    learning_rate: Annotated[
        float, Field(gt=0, le=1, title="Learning rate", description="The share of each correction that is applied.")
    ] = 0.06
    random_state: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn.ensemble import HistGradientBoostingClassifier
        from threadpoolctl import threadpool_limits

        positive = self._begin_fit(X, y)
        booster = HistGradientBoostingClassifier(
            max_iter=self.trees,
            max_depth=self.depth,
            max_leaf_nodes=None,
            learning_rate=self.learning_rate,
            # The library's own 20 would leave a table of under 40 cases unsplit.
            min_samples_leaf=int(np.clip(len(positive) // 10, 1, 20)),
            l2_regularization=1.0,
            early_stopping=False,
            random_state=self.random_state,
        )
        # On a busy machine OpenMP's threads spend far longer waiting for each other than working.
        with threadpool_limits(1, "openmp"):
            booster.fit(self.encoding_.matrix(X), positive)
        # scikit-learn has no public view of these trees; a test holds our scores to its own.
        grown = (predictor.nodes for (predictor,) in booster._predictors)
        self.trees_ = pack(
            Tree(t["is_leaf"] > 0, t["feature_idx"], t["num_threshold"], t["left"], t["right"], t["value"])
            for t in grown
        )
        self.intercept_ = float(booster._baseline_prediction.item())
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return expit(self.intercept_ + sum_of_leaves(self.trees_, self.encoding_.matrix(X)))


ENTRY = ModelEntry(
    name="boosting",
    title="Gradient boosting",
    description="Small decision trees added one by one, each correcting the errors so far.",
    source="Friedman 2001",
    estimator=BoostingClassifier,
    tuning={"depth": [1, 3, 5], "trees": [100, 300]},
)
