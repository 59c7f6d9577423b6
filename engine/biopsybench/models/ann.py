"""The neural network that Ludwig compares with: three layers, four hidden units."""

import math
import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models.backpropagation import forward
from biopsybench.models.scaling import learn_scaling, scaled

BATCHES_PER_EPOCH = 4
MAX_BATCH = 1000


@dataclass(repr=False, eq=False)
class NetworkClassifier(Classifier):
    hidden: Annotated[int, Field(ge=1, le=200, title="Hidden units", description="The paper has four.")] = 4
    epochs: Annotated[int, Field(ge=1, le=5000, title="Epochs", description="Passes over the training cases.")] = 100
    decay: Annotated[
        float, Field(ge=0, le=100, title="Weight decay", description="Larger values give a smoother network.")
    ] = 0.3
    random_state: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        positive = self._begin_fit(X, y)
        matrix = self.encoding_.matrix(X)
        self.scaling_ = learn_scaling(matrix)
        batch = min(math.ceil(len(matrix) / BATCHES_PER_EPOCH), MAX_BATCH)
        network = MLPClassifier(
            (self.hidden,),
            activation="logistic",
            solver="sgd",
            # Our decay is against the summed loss, and scikit-learn's penalty against one batch.
            alpha=self.decay * batch / len(matrix),
            batch_size=batch,
            learning_rate_init=0.1,
            max_iter=self.epochs,
            n_iter_no_change=self.epochs,
            random_state=self.random_state,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(np.ascontiguousarray(scaled(matrix, self.scaling_)), positive)
        self.weights_ = [*network.coefs_, *network.intercepts_]
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return forward(self.weights_, scaled(self.encoding_.matrix(X), self.scaling_))


ENTRY = ModelEntry(
    name="ann",
    title="Neural network",
    description="One hidden layer of four units, trained by backpropagation.",
    source="Elter, Schulz-Wendtland and Wittenberg 2007, as described by Ludwig 2010",
    estimator=NetworkClassifier,
    tuning={"decay": [0.03, 0.3, 3.0]},
)
