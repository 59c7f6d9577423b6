"""Statistics for scores that are already in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biopsybench.errors import InputError
from biopsybench.evaluation.comparison import Comparison
from biopsybench.tables.schema import Schema

_SCHEMA = Schema(name="scores", columns=(), positive=("1",), selection="unknown")
_WORDS = {"malignant": 1, "benign": 0, "m": 1, "b": 0, "yes": 1, "no": 0, "true": 1, "false": 0, "1": 1, "0": 0}


@dataclass(frozen=True, eq=False)
class Evaluation:
    comparison: Comparison
    """Every other table, curve and sentence."""

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.comparison.metrics()

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return self.comparison.pairs()

    @property
    def findings(self) -> list[str]:
        return self.comparison.notes()


def evaluate(
    truth: ArrayLike,
    scores: Mapping[str, ArrayLike] | pd.DataFrame,
    patients: ArrayLike | None = None,
    bootstrap: int = 2000,
    random_state: int | np.random.Generator | None = 0,
) -> Evaluation:
    """Return the metrics of each model and the paired differences between them, with 95% intervals.

    `truth` is 1 for malignant and 0 for benign. Higher scores mean more malignant, and NaN is no score. Everything is
    matched by position. With `patients`, intervals and tests resample patients. With `bootstrap=0`, only DeLong's
    intervals are given.
    """
    positive = _read_truth(truth)
    if not isinstance(scores, Mapping | pd.DataFrame) or not len(scores.keys()):
        raise InputError('Give the scores by name, as in {"my model": scores}.')
    columns = {str(name): _read_scores(str(name), values, len(positive)) for name, values in scores.items()}
    everyone = np.arange(len(positive))
    owners = everyone if patients is None else _read_patients(patients, len(positive))
    cases = pd.DataFrame({"truth": positive, "patient": owners, "lesion": everyone}, copy=False)
    cases.index = pd.RangeIndex(1, len(positive) + 1, name="row")
    ones = np.ones(len(positive) * len(columns), np.int8)
    model = pd.Categorical.from_codes(np.arange(len(columns), dtype=np.int32).repeat(len(positive)), list(columns))
    lines = {"row": np.tile(everyone + 1, len(columns)), "model": model, "repeat": ones, "fold": ones}
    predictions = pd.DataFrame({**lines, "score": np.concatenate(list(columns.values()))}, copy=False)
    if not isinstance(random_state, int | np.integer):
        random_state = int(np.random.default_rng(random_state).integers(2**32))
    return Evaluation(Comparison(predictions, cases, _SCHEMA, bootstrap=bootstrap, seed=int(random_state)))


def _read_truth(truth: ArrayLike) -> np.ndarray:
    given = np.asarray(truth)
    if given.ndim != 1:
        raise InputError(f"The truth has shape {given.shape}. Give one outcome for each case.")
    values = given
    if given.dtype.kind not in "biuf":
        values = pd.Series(given).map(lambda each: _WORDS.get(str(each).strip().lower().removesuffix(".0"))).to_numpy()
    positive = values == 1
    if len(unknown := np.flatnonzero(~positive & (values != 0))):
        raise InputError(
            f"Case {unknown[0] + 1} has the outcome '{given[unknown[0]]}'. Give 1 for malignant and 0 for benign."
        )
    if positive.all() or not positive.any():
        raise InputError("The truth has only one class, or none. Include both malignant and benign cases.")
    return positive


def _read_scores(name: str, values: ArrayLike, size: int) -> np.ndarray:
    _check_length(name, values, size)
    try:
        return pd.Series(values).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{name} has a score that is not a number. Give numbers, with NaN for no score.") from None


def _read_patients(patients: ArrayLike, size: int) -> np.ndarray:
    _check_length("patients", patients, size)
    codes = pd.factorize(pd.Series(patients))[0]
    # Cases without an identifier are not all one patient.
    return np.where(codes < 0, size + np.arange(size), codes)


def _check_length(name: str, values: ArrayLike, size: int) -> None:
    if (shape := np.shape(values)) != (size,):
        raise InputError(f"{name} has shape {shape}, but there are {size:,} cases. Give one value for each case.")
