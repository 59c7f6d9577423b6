"""Tsai's network: the standard deviation and entropy of a 3-bit region, or in his earlier paper its raw pixels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biopsybench.errors import InputError
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier, Monitor
from biopsybench.imaging.cells import THREE_BITS, TSAI_FEATURES, column_pixels, lacks_regions, refuse_other_inputs
from biopsybench.models.backpropagation import descend, forward, initial_weights
from biopsybench.models.scaling import learn_scaling, scaled
from biopsybench.tables.dataset import Dataset

SWEEP = (20, 30, 40, 50, 60, 70, 80)
MAX_RAW_REGIONS = 2_000
_SCORED_AT_ONCE = 128


@dataclass(repr=False, eq=False)
class SingleStageClassifier(Classifier):
    hidden: Annotated[int, Field(ge=1, le=200, title="Hidden units", description="The paper tries 20 to 80.")] = 50
    epochs: Annotated[int, Field(ge=1, le=30_000, title="Epochs", description="The paper has 3,000.")] = 3000
    raw_pixels: Annotated[
        bool, Field(title="Raw pixels", description="Read all 65,536 3-bit pixels in place of the two features.")
    ] = False
    random_state: int | None = None

    def fit(self, X: Any, y: Any, monitor: Monitor | None = None) -> Self:
        positive = self._begin_fit(_without_pixels(X), y)
        rng = np.random.default_rng(self.random_state)

        def train(matrix: np.ndarray) -> list[np.ndarray]:
            start = initial_weights(matrix.shape[1], self.hidden, rng)
            return descend(start, matrix, positive, self.epochs, monitor)

        if not self.raw_pixels:
            matrix = self.encoding_.matrix(_without_pixels(X))
            self.scaling_ = learn_scaling(matrix)
            self.weights_ = train(scaled(matrix, self.scaling_))
            return self
        if len(positive) > MAX_RAW_REGIONS:
            raise InputError(f"Raw pixels take at most {MAX_RAW_REGIONS:,} regions. Use the two features, or a sample.")
        pixels = _flat_pixels(X)
        refuse_other_inputs(X, [THREE_BITS, *TSAI_FEATURES])
        self.mean_image_ = pixels.mean(axis=0)
        pixels -= self.mean_image_
        # Every gradient is a blend of the training images, so descent in the few directions that they span is
        # descent on the pixels themselves, at a small part of the cost.
        spreads, blends = np.linalg.eigh((pixels @ pixels.T).astype(float))
        spanned = spreads > 1e-6 * spreads[-1]
        if not spanned.any():
            raise InputError("Every region has the same 3-bit image. Check the bit depth of the files.")
        blends = blends[:, spanned] * np.sqrt(2 * len(pixels) / spreads.sum())
        lengths = np.sqrt(spreads[spanned])
        first, *rest = train(blends * lengths)
        self.weights_ = [pixels.T @ (blends / lengths @ first).astype(np.float32), *rest]
        return self

    def _risk(self, X: Any) -> np.ndarray:
        if not self.raw_pixels:
            return forward(self.weights_, scaled(self.encoding_.matrix(_without_pixels(X)), self.scaling_))
        batches = (X[start : start + _SCORED_AT_ONCE] for start in range(0, len(X), _SCORED_AT_ONCE))
        return np.concatenate([forward(self.weights_, _flat_pixels(batch) - self.mean_image_) for batch in batches])


def _without_pixels(X: Any) -> Any:
    return X.drop(columns=THREE_BITS, errors="ignore") if isinstance(X, pd.DataFrame) else X


def _flat_pixels(X: pd.DataFrame) -> np.ndarray:
    return column_pixels(X, THREE_BITS).reshape(len(X), -1).astype(np.float32)


def _inputs(dataset: Dataset) -> pd.DataFrame:
    return dataset.inputs[TSAI_FEATURES].join(dataset.cells[THREE_BITS])


def _cost(dataset: Dataset, settings: Mapping[str, Any]) -> str | None:
    if settings.get("raw_pixels") and len(dataset.cells) > 500:
        return (
            f"Raw pixels take about {len(dataset.cells) // 3} MB a fit, and time grows with the square of the regions."
        )
    return None


ENTRY = ModelEntry(
    name="single_stage",
    title="Single-stage image network",
    description="The standard deviation and entropy of a 3-bit mammogram region feed one hidden layer.",
    source="Tsai and others 1993, as described in Pantel's survey",
    estimator=SingleStageClassifier,
    presets={"raw_pixels": {"raw_pixels": True}},
    tuning={"hidden": SWEEP},
    inputs=_inputs,
    unsuitable=lacks_regions,
    cost=_cost,
    # With raw pixels, the weights are blends of the training images.
    holds_cases=True,
)
