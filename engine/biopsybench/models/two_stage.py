"""Zheng's network for microcalcifications: a detail network reads each patch, and a feature network judges it."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biopsybench.errors import InputError
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier, Monitor
from biopsybench.fitting.folds import patient_folds
from biopsybench.imaging.cells import (
    PATCH_COUNT,
    PATCHES,
    ZHENG_FEATURES,
    column_patches,
    lacks_regions,
    refuse_other_inputs,
    variance_and_energy,
)
from biopsybench.models.backpropagation import descend, forward, initial_weights
from biopsybench.models.scaling import learn_scaling, scaled
from biopsybench.tables.dataset import Dataset

INNER_FOLDS = 5


@dataclass(repr=False, eq=False)
class TwoStageClassifier(Classifier):
    """Each patch is trained on its region's label, and a region takes its highest patch score."""

    hidden: Annotated[int, Field(ge=1, le=50, title="Hidden units", description="Five in each stage.")] = 5
    epochs: Annotated[int, Field(ge=1, le=10_000, title="Epochs", description="For each stage.")] = 500
    first_stage_only: Annotated[
        bool, Field(title="First stage alone", description="The single-stage network that the paper compares with.")
    ] = False
    random_state: int | None = None

    def fit(self, X: Any, y: Any, groups: np.ndarray | None = None, monitor: Monitor | None = None) -> Self:
        patches = column_patches(X)
        refuse_other_inputs(X, [PATCHES, *ZHENG_FEATURES])
        positive = self._begin_fit(X.drop(columns=PATCHES), y)
        labels = positive.repeat(PATCH_COUNT)
        rng = np.random.default_rng(self.random_state)
        networks = 1 if self.first_stage_only else INNER_FOLDS + 2

        def train(matrix: np.ndarray, wanted: np.ndarray, done: int) -> list[np.ndarray]:
            start = initial_weights(matrix.shape[1], self.hidden, rng)
            return descend(start, matrix, wanted, self.epochs, monitor, (done, networks))

        # A patch's 64 pixels rise and fall together, so at unit variance each they would saturate the network.
        self.detail_scaling_ = learn_scaling(patches) * [[1], [4]]
        detail = scaled(patches, self.detail_scaling_)
        self.detail_ = train(detail, labels, 0)
        if self.first_stage_only:
            return self

        patients = np.arange(len(positive)) if groups is None else groups
        if len(np.unique(patients)) < INNER_FOLDS:
            raise InputError(f"The second stage needs at least {INNER_FOLDS} patients to train on. Add cases.")
        folds = patient_folds(positive, patients, INNER_FOLDS, int(rng.integers(2**31))).repeat(PATCH_COUNT)
        # On its own training patches the first stage looks better than it is, and the second would trust it too far.
        held_out = np.empty(len(labels))
        for fold in range(1, INNER_FOLDS + 1):
            test = folds == fold
            held_out[test] = forward(train(detail[~test], labels[~test], fold), detail[test])
        features = np.column_stack([held_out, variance_and_energy(patches)])
        self.feature_scaling_ = learn_scaling(features)
        self.feature_ = train(scaled(features, self.feature_scaling_), labels, INNER_FOLDS + 1)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        patches = column_patches(X)
        scores = forward(self.detail_, scaled(patches, self.detail_scaling_))
        if not self.first_stage_only:
            features = np.column_stack([scores, variance_and_energy(patches)])
            scores = forward(self.feature_, scaled(features, self.feature_scaling_))
        return scores.reshape(-1, PATCH_COUNT).max(axis=1)


def _inputs(dataset: Dataset) -> pd.DataFrame:
    """The two columns only name what is measured: the network measures them again in each patch."""
    return dataset.inputs[ZHENG_FEATURES].join(dataset.cells[PATCHES])


ENTRY = ModelEntry(
    name="two_stage",
    title="Two-stage image network",
    description="One network reads 8 × 8 patches at a region's brightest spots; a second adds variance and energy.",
    source="Zheng and others 1994, as described in Pantel's survey",
    estimator=TwoStageClassifier,
    presets={"first_stage": {"first_stage_only": True}},
    tuning={"epochs": [100, 500, 2000]},
    inputs=_inputs,
    unsuitable=lacks_regions,
)
