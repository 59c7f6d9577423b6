"""The independent pieces of a study. Each gives the same result wherever and whenever it runs."""

import hashlib
import time
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from biopsybench.errors import Cancelled, InputError
from biopsybench.models.registry import model_entry
from biopsybench.studies.plan import Study
from biopsybench.studies.splits import assign_folds, count_folds, thinned, train_and_test
from biopsybench.tables.dataset import Dataset

if TYPE_CHECKING:
    from biopsybench.fitting.estimator import Model, Monitor

FINAL = 0
# Permutation importance costs a prediction per input and case, so it is bounded.
MAX_SHUFFLED_INPUTS = 100
MAX_SHUFFLED_CASES = 3000


class Unit(BaseModel, frozen=True):
    model: str
    repeat: int
    fold: int
    """From 1, or FINAL for the fit on all cases, which is shown and exported but never scored."""

    def seed(self, study: Study) -> int:
        identity = f"{study.seed} {study.choice(self.model).name} {self.repeat} {self.fold}"
        return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:4]) >> 1


class UnitResult(BaseModel, frozen=True):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    unit: Unit
    failure: str | None = None
    rows: list[int] = []
    columns: dict[str, list[float]] = {}
    shuffled: dict[str, list[float]] = {}
    """By input: the scores of `shuffled_rows` when that input is shuffled among them."""
    shuffled_rows: list[int] = []
    notes: dict[str, Any] = {}
    state: dict[str, Any] | None = None
    seconds: float = 0.0


def expand(dataset: Dataset, study: Study) -> list[Unit]:
    """Return a study's units, or say why it cannot run. The models take turns, so time left is soon known."""
    _check_models(dataset, study)
    folds = count_folds(dataset, study.split, study.seed)
    places = [(repeat, fold) for repeat in range(1, study.split.repeats + 1) for fold in range(1, folds + 1)]
    return [
        Unit(model=choice.label, repeat=repeat, fold=fold)
        for repeat, fold in [*places, (1, FINAL)]
        for choice in study.models
        if fold != FINAL or choice.share == 1
    ]


def _check_models(dataset: Dataset, study: Study) -> None:
    from biopsybench.studies.training import model_inputs

    labels = [choice.label for choice in study.models]
    if not labels:
        raise InputError("No model is chosen. Choose at least one.")
    if len(set(labels)) < len(labels):
        raise InputError("Two models have the same label. Choose each once, or label them apart.")
    if study.assessment_as_input and not dataset.with_role("assessment"):
        raise InputError("There is no assessment to use as an input. Give a column that role, or train without it.")
    for choice in study.models:
        entry = model_entry(choice.name, dataset.outcome_kind)
        entry.resolve(choice.settings)
        if reason := entry.unsuitable(dataset):
            raise InputError(f"{choice.name} cannot be trained on these data. {reason}")
        if model_inputs(dataset, choice, study.assessment_as_input).shape[1] == 0:
            raise InputError(f"{choice.label} has no inputs. Give at least one column the role of input.")


def run_unit(
    dataset: Dataset, study: Study, unit: Unit, monitor: "Monitor | None" = None, threads: int = 1
) -> UnitResult:
    """Train and score one unit. Whatever goes wrong in the model becomes the result's `failure`."""
    started = time.perf_counter()
    try:
        with warnings.catch_warnings():
            # A library's warning can quote cells, and a worker's output is a log.
            warnings.simplefilter("ignore")
            outcome = _fit_and_score(dataset, study, unit, monitor, threads)
    except Cancelled:
        raise
    except InputError as error:
        outcome = {"failure": str(error)}
    except MemoryError:
        outcome = {"failure": "It ran out of memory. Use fewer inputs or lighter settings."}
    except Exception as error:
        outcome = {"failure": f"{type(error).__name__}: {error}"}
    return UnitResult(unit=unit, seconds=time.perf_counter() - started, **outcome)


def _fit_and_score(
    dataset: Dataset, study: Study, unit: Unit, monitor: "Monitor | None", threads: int
) -> dict[str, Any]:
    from biopsybench.fitting.state import to_plain
    from biopsybench.studies.training import model_inputs, train

    choice = study.choice(unit.model)
    inputs = model_inputs(dataset, choice, study.assessment_as_input)
    assigned = assign_folds(dataset, study.split, study.seed, unit.repeat)
    if unit.fold == FINAL:
        learn, test = np.arange(len(inputs)), None
    else:
        learn, test = train_and_test(assigned, dataset.cases["patient"].to_numpy(), unit.fold)
    if choice.share < 1:
        learn = thinned(dataset.cases, learn, choice.share, unit.seed(study))
    model, tuned = train(dataset, choice, inputs, learn, unit.seed(study), monitor, threads)
    notes = to_plain(model.fold_notes() | ({"tuned": tuned} if tuned else {}))
    if test is None:
        return {"notes": notes, "state": model.to_state()}

    held_out = inputs.iloc[test]
    columns = model.score_columns(held_out)
    if not np.isfinite(columns["score"]).all():
        raise InputError("It gave some cases a score that is not a number. Check the inputs for extreme values.")
    outcome = {
        "notes": notes,
        "rows": held_out.index.tolist(),
        "columns": {name: np.asarray(values, float).tolist() for name, values in columns.items()},
    }
    if unit.repeat == 1 and not _reads_pixels(dataset, inputs):
        share = min(1.0, MAX_SHUFFLED_CASES / (assigned > 0).sum())
        outcome |= _shuffled_scores(model, held_out, share, unit.seed(study))
    return outcome


def _reads_pixels(dataset: Dataset, inputs: pd.DataFrame) -> bool:
    return any(column.name in inputs for column in dataset.with_role("image"))


def _shuffled_scores(model: "Model", held_out: pd.DataFrame, share: float, seed: int) -> dict[str, Any]:
    if held_out.shape[1] > MAX_SHUFFLED_INPUTS:
        return {}
    rng = np.random.default_rng(seed)
    cases = held_out.sample(max(1, round(len(held_out) * share)), random_state=rng)
    size, names = len(cases), list(cases.columns)
    # One copy of the cases per input, with that input shuffled, scored in a single call.
    stacked = {}
    for place, name in enumerate(names):
        order = np.tile(np.arange(size), (len(names), 1))
        order[place] = rng.permutation(size)
        stacked[name] = cases[name].array.take(order.ravel())
    scores = model.score_columns(pd.DataFrame(stacked))["score"].reshape(len(names), size)
    return {"shuffled_rows": cases.index.tolist(), "shuffled": dict(zip(names, scores.tolist(), strict=True))}
