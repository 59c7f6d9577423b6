"""From a finished study to a frozen model."""

from typing import Any

import numpy as np

from biopsybench.errors import InputError
from biopsybench.evaluation.rule import SENSITIVITY_WITHOUT_READER, Rule
from biopsybench.frozen.card import Card, Source
from biopsybench.frozen.held_out import HeldOut, merit
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.novelty import Spread
from biopsybench.frozen.origins import origin_of
from biopsybench.frozen.profile import Profile
from biopsybench.prose import percent
from biopsybench.software import software
from biopsybench.studies.plan import ModelChoice
from biopsybench.studies.results import StudyResult
from biopsybench.studies.training import model_inputs
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.vocabulary import term_for

READS_PIXELS = "reads the images themselves, which a form or a table cannot supply"


def reads_pixels(dataset: Dataset, choice: ModelChoice) -> bool:
    return any(column.name in model_inputs(dataset, choice) for column in dataset.with_role("image"))


def freezable(result: StudyResult) -> list[str]:
    return [label for label in result.trained if not reads_pixels(result.dataset, result.study.choice(label))]


def freeze(result: StudyResult, label: str, sensitivity: float | None = None) -> FrozenModel:
    """Take a model's fit on all cases, with a threshold from its held-out scores.

    The threshold aims at `sensitivity`, and by default at the reader's own.
    """
    return unjudged(result, label, sensitivity).but(merit=merit(result, label))


def unjudged(result: StudyResult, label: str, sensitivity: float | None = None) -> FrozenModel:
    """Return the model as it would be frozen, without the resampled AUC that one patient has no need to wait for."""
    estimator, dataset, choice = result.fitted(label), result.dataset, result.study.choice(label)
    if reads_pixels(dataset, choice):
        raise InputError(f"{label} {READS_PIXELS}. Freeze a model of the measurements instead.")
    inputs = model_inputs(dataset, choice, result.study.assessment_as_input)
    schema, columns = dataset.schema, {column.name: column for column in dataset.schema.columns}
    described = dataset.with_role("assessment") or any(term_for(name).imaging for name in inputs)
    card = Card(
        name=choice.name,
        label=label,
        outcome_kind=dataset.outcome_kind,
        settings={name: getattr(estimator, name) for name in result.entry(label).settings.model_fields},
        seed=result.study.seed,
        software=software(),
        training=source_of(dataset),
        words=schema.words,
        origin=origin_of(inputs, schema.origin),
        birads=bool(described) and schema.scale == "birads" and schema.words.positive == "malignant",
        profiles=tuple(Profile.of(columns[name], inputs[name], dataset.positive) for name in inputs),
        spread=Spread.learn(estimator.encoding_, inputs),
        tested_by=result.study.split.describe(),
        merit=None,
        **(_decision(result, label, sensitivity) if dataset.outcome_kind == "binary" else {}),
    )
    return FrozenModel(card, estimator)


def source_of(dataset: Dataset) -> Source:
    counts = {"rows": len(dataset.cells), "patients": len(np.unique(dataset.patients))}
    return Source(name=dataset.schema.name, hash=dataset.hash, positives=int(dataset.positive.sum()), **counts)


def _decision(result: StudyResult, label: str, sensitivity: float | None) -> dict[str, Any]:
    comparison, words = result.comparison(), result.dataset.schema.words
    threshold = comparison.threshold(Rule(sensitivity), label)
    if np.isnan(threshold):
        raise InputError(
            f"No held-out {words.positive_noun} has an assessment, so no threshold can be chosen. "
            "Train again with the assessment ignored."
        )
    aim = f"{percent(sensitivity or SENSITIVITY_WITHOUT_READER)} of the {words.positive_plural}"
    if sensitivity is None and comparison.reader:
        aim = f"as many {words.positive_plural} as the {words.reader}"
    return {"threshold": threshold, "threshold_aim": aim, "held_out": HeldOut.of(result, label)}
