"""Fitting one model to training rows, with or without nested tuning."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import has_fit_parameter

from biopsybench.errors import InputError
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Model, Monitor, Progress
from biopsybench.fitting.folds import patient_folds
from biopsybench.models.registry import model_entry
from biopsybench.studies.plan import ModelChoice
from biopsybench.studies.splits import outcomes, train_and_test
from biopsybench.tables.dataset import Dataset

INNER_FOLDS = 3


def model_inputs(dataset: Dataset, choice: ModelChoice, assessment_as_input: bool = False) -> pd.DataFrame:
    """Return the columns that a model sees."""
    inputs = model_entry(choice.name, dataset.outcome_kind).inputs(dataset)
    if assessment_as_input:
        inputs = inputs.assign(**{column.name: dataset.values(column) for column in dataset.with_role("assessment")})
    if unknown := [name for name in choice.without if name not in inputs]:
        raise InputError(f"'{unknown[0]}' cannot be left out, because it is not an input. Check its name.")
    return inputs.drop(columns=list(choice.without))


def tuning_grid(entry: ModelEntry, choice: ModelChoice) -> list[dict[str, Any]]:
    """Return the settings to try. What the user has set stays as she set it."""
    free = {name: list(values) for name, values in entry.tuning.items() if name not in choice.settings}
    return list(ParameterGrid(free if choice.tune else {}))


def train(
    dataset: Dataset,
    choice: ModelChoice,
    inputs: pd.DataFrame,
    rows: np.ndarray,
    seed: int,
    monitor: Monitor | None = None,
    threads: int = 1,
) -> tuple[Model, dict[str, Any]]:
    """Fit on the given row positions alone, and return the model with any settings that tuning chose."""
    entry = model_entry(choice.name, dataset.outcome_kind)
    patients = dataset.cases["patient"].to_numpy()

    def fit(settings: dict[str, Any], on: np.ndarray, watch: Monitor | None) -> Model:
        model = entry.build({**choice.settings, **settings}, seed)
        if "n_jobs" in model.get_params():
            model.set_params(n_jobs=threads)
        offered = {"groups": patients[on], "monitor": watch}
        extras = {name: value for name, value in offered.items() if has_fit_parameter(model, name)}
        return model.fit(inputs.iloc[on], dataset.target[on], **extras)

    grid = tuning_grid(entry, choice)
    if len(grid) == 1:
        return fit(grid[0], rows, monitor), grid[0]

    report = monitor or (lambda progress: None)
    fits = len(grid) * INNER_FOLDS + 1

    def watch_step(step: int) -> Monitor:
        report(Progress(step / fits))
        return lambda progress: report(progress._replace(fraction=(step + progress.fraction) / fits))

    inner = patient_folds(outcomes(dataset.cases)[rows], patients[rows], INNER_FOLDS, seed)
    merits = np.empty((len(grid), INNER_FOLDS))
    for step, (place, fold) in enumerate(np.ndindex(merits.shape)):
        learn, check = (rows[side] for side in train_and_test(inner, patients[rows], fold + 1))
        scores = fit(grid[place], learn, watch_step(step)).score_columns(inputs.iloc[check])["score"]
        merits[place, fold] = _merit(dataset.target[check], scores)
    best = grid[int(merits.mean(axis=1).argmax())]
    return fit(best, rows, watch_step(fits - 1)), best


def _merit(target: np.ndarray, scores: np.ndarray) -> float:
    if target.dtype.names:
        from biopsybench.prognosis.metrics import concordance
        from biopsybench.prognosis.survival import FollowUp

        merit = concordance(FollowUp(target["time"], target["event"]), scores).value
    else:
        from biopsybench.evaluation.roc import auc

        merit = auc(target, scores)
    if np.isnan(merit):
        raise InputError("There are too few cases of one outcome to tune within a fold. Train without tuning.")
    return float(merit)
