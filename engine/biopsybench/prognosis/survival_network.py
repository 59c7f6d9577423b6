"""Street's (1998) network, whose ten outputs are a patient's own disease-free curve."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Monitor, Progress
from biopsybench.models.scaling import learn_scaling, scaled
from biopsybench.prognosis.estimator import SurvivalModel
from biopsybench.prognosis.survival import FollowUp
from biopsybench.prognosis.years import YEARS

_RATE = 0.03
_REPORT_EVERY = 20


def yearly_targets(follow_up: FollowUp) -> np.ndarray:
    """Return `[case, year]` from −1 to 1. After her last check-up, a case falls as the cohort's curve does."""
    time, event = follow_up.time[:, None], follow_up.event[:, None]
    # The curve is 0 only at the time of an event, and that case does not use it.
    after_check_up = follow_up.free(YEARS) / np.maximum(follow_up.free(time), 1e-300)
    return 2 * np.where(time > YEARS, 1.0, np.where(event, 0.0, after_check_up)) - 1


@dataclass(repr=False, eq=False)
class SurvivalNetwork(SurvivalModel):
    """The score is one minus the mean of her curve."""

    hidden: Annotated[int, Field(ge=1, le=100, title="Hidden units", description="The paper has three.")] = 3
    epochs: Annotated[int, Field(ge=1, le=20_000, title="Epochs", description="Passes over the training cases.")] = 1000
    decay: Annotated[
        float,
        Field(ge=0, le=1e4, title="Weight decay", description="Larger values smooth the network. The paper has none."),
    ] = 20.0
    random_state: int | None = None

    def fit(self, X: Any, y: Any, monitor: Monitor | None = None) -> Self:
        targets = yearly_targets(self._begin_fit(X, y))
        matrix = self.encoding_.matrix(X)
        self.scaling_ = learn_scaling(matrix)
        self.layers_ = self._train(scaled(matrix, self.scaling_), targets, monitor)
        return self

    def _train(self, design: np.ndarray, targets: np.ndarray, monitor: Monitor | None) -> list[np.ndarray]:
        """Backpropagate the cross-entropy over all cases at once, with Adam's steps (Kingma and Ba 2015)."""
        rng, count = np.random.default_rng(self.random_state), len(design)
        # Cases run along the rows' length, and a last row of ones carries each layer's bias.
        cases = np.vstack([design.T, np.ones(count)]).astype(np.float32, order="C")
        wanted, layer = targets.T.astype(np.float32, order="C"), np.ones((self.hidden + 1, count), np.float32)
        shapes = [(self.hidden, len(cases)), (len(wanted), len(layer))]
        first, second = layers = [(rng.uniform(-0.5, 0.5, each) / each[1] ** 0.5).astype(np.float32) for each in shapes]
        second[:, -1] = np.arctanh(wanted.mean(axis=1).clip(-0.999, 0.999))
        moments = [np.zeros((2, *each), np.float32) for each in shapes]
        hidden, error = layer[:-1], np.empty_like(wanted)
        for epoch in range(1, self.epochs + 1):
            if monitor and epoch % _REPORT_EVERY == 1:
                monitor(Progress(epoch / self.epochs))
            np.tanh(np.matmul(first, cases, out=hidden), out=hidden)
            np.tanh(np.matmul(second, layer, out=error), out=error)
            error -= wanted
            gradients = [(second[:, :-1].T @ error * (1 - hidden * hidden)) @ cases.T, error @ layer.T]
            rate = _RATE * min(1, 4 * (1 - (epoch - 1) / self.epochs)) * (1 - 0.999**epoch) ** 0.5 / (1 - 0.9**epoch)
            for weights, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
                gradient[:, :-1] += self.decay * weights[:, :-1]
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient * gradient - square)
                weights -= rate * mean / (np.sqrt(square) + 1e-6)
                # Decay drives unused weights to subnormal numbers, which are a hundred times slower to multiply.
                weights[np.abs(weights) < 1e-10] = 0
        return [each.astype(float) for each in layers]

    def _free(self, X: Any) -> np.ndarray:
        values = scaled(self.encoding_.matrix(X), self.scaling_)
        for weights in self.layers_:
            values = np.tanh(values @ weights[:, :-1].T + weights[:, -1])
        return np.minimum.accumulate((values + 1) / 2, axis=1)

    def _risk(self, X: Any) -> np.ndarray:
        return 1 - self._free(X).mean(axis=1)


ENTRY = ModelEntry(
    name="survival_network",
    title="Survival network",
    description="A small neural network with an output for each of ten years, which together are her own curve.",
    source="Street 1998, as described in Pantel's survey",
    estimator=SurvivalNetwork,
    presets={"paper": {"decay": 0.0}},
    tuning={"decay": [2.0, 20.0, 60.0]},
)
