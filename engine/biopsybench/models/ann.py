"""The neural network that Ludwig compares with: three layers, four hidden units."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models import network
from biopsybench.models.scaling import learn_scaling, scaled


@dataclass(repr=False, eq=False)
class NetworkClassifier(Classifier):
    hidden: Annotated[int, Field(ge=1, le=200, title="Hidden units", description="The paper has four.")] = 4
    epochs: Annotated[int, Field(ge=1, le=5000, title="Epochs", description="Passes over the training cases.")] = 100
    decay: Annotated[
        float, Field(ge=0, le=100, title="Weight decay", description="Larger values give a smoother network.")
    ] = 0.3
    random_state: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        positive = self._begin_fit(X, y)
        matrix = self.encoding_.matrix(X)
        self.scaling_ = learn_scaling(matrix)
        design = scaled(matrix, self.scaling_)
        self.weights_ = network.train(design, positive, self.hidden, self.epochs, self.random_state, self.decay)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        return network.forward(self.weights_, scaled(self.encoding_.matrix(X), self.scaling_))


ENTRY = ModelEntry(
    name="ann",
    title="Neural network",
    description="One hidden layer of four units, trained by backpropagation.",
    source="Elter, Schulz-Wendtland and Wittenberg 2007, as described by Ludwig 2010",
    estimator=NetworkClassifier,
    tuning={"decay": [0.03, 0.3, 3.0]},
)
