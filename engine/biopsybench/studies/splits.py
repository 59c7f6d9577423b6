"""Which cases train and which test. No patient is ever on both sides."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.fitting.folds import patient_folds, shuffled_patients
from biopsybench.prose import counted
from biopsybench.studies.plan import MAX_FOLDS, SplitPlan
from biopsybench.tables.dataset import Dataset

UNUSED = -1


def outcomes(cases: pd.DataFrame) -> np.ndarray:
    """Return what the splits are stratified by: malignancy, or whether the event happened."""
    return cases["truth" if "truth" in cases else "event"].to_numpy(bool)


def assign_folds(dataset: Dataset, plan: SplitPlan, seed: int, repeat: int) -> np.ndarray:
    """Return the fold in which each row is tested, 0 if it only trains, or UNUSED."""
    cases = dataset.cases
    positive, patients = outcomes(cases), cases["patient"].to_numpy()
    match plan.kind:
        case "folds":
            return patient_folds(positive, patients, plan.folds, seed * 1000 + repeat)
        case "holdout":
            places, order = shuffled_patients(positive, patients, seed * 1000)
            tested = np.concatenate([group[: round(len(group) * plan.test_share)] for group in order])
            return np.isin(places, tested).astype(int)
        case "date":
            return np.where(cases["date"].isna(), UNUSED, cases["date"] >= pd.Timestamp(plan.test_from))
        case "site":
            sites = pd.factorize(cases["site"], sort=True)[0]
            return np.where(sites < 0, UNUSED, sites + 1)
        case "outside" | "validation":
            raise InputError("These scores were not trained here, so there is nothing to split. Choose another plan.")


def train_and_test(assigned: np.ndarray, patients: np.ndarray, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of a fold's rows. A tested patient's rows from another date or site do not train."""
    test = assigned == fold
    return np.flatnonzero((assigned != UNUSED) & ~np.isin(patients, patients[test])), np.flatnonzero(test)


def thinned(cases: pd.DataFrame, rows: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Keep a share of these rows' patients, of each outcome. With one seed, a smaller share lies within a larger."""
    places, order = shuffled_patients(outcomes(cases)[rows], cases["patient"].to_numpy()[rows], seed)
    return rows[np.isin(places, np.concatenate([group[: max(1, round(len(group) * share))] for group in order]))]


def count_folds(dataset: Dataset, plan: SplitPlan, seed: int) -> int:
    """Return the number of folds in a repeat, having checked that each can be trained and the whole judged."""
    _check_plan(dataset, plan)
    positive, patients = outcomes(dataset.cases), dataset.cases["patient"].to_numpy()
    assigned = assign_folds(dataset, plan, seed, 1)
    remedy = {"holdout": "Choose another share", "date": "Choose another date"}.get(plan.kind, "Choose another plan")
    sides = [("test", np.flatnonzero(assigned > 0))]
    sides += [("training", train_and_test(assigned, patients, fold)[0]) for fold in range(1, assigned.max() + 1)]
    for side, rows in sides:
        for wanted, word in _classes(dataset):
            if not (positive[rows] == wanted).any():
                raise InputError(f"With {plan.describe()}, the {side} side has no {word}. {remedy}, or add cases.")
    return int(assigned.max())


def _classes(dataset: Dataset) -> list[tuple[bool, str]]:
    words = dataset.schema.words
    if dataset.outcome_kind == "censored":
        return [(True, "cases with the event")]
    return [(True, f"{words.positive} cases"), (False, f"{words.negative} cases")]


def _check_plan(dataset: Dataset, plan: SplitPlan) -> None:
    cases = dataset.cases
    if plan.kind in ("date", "site") and plan.kind not in cases:
        raise InputError(
            f"This split needs a {plan.kind} column. Give one that role on the Data page, or with --{plan.kind}."
        )
    if plan.kind == "date" and plan.test_from is None:
        raise InputError("This split needs the first day of testing. Give it as --test-from 2020-01-31.")
    if plan.kind == "site" and not 2 <= (sites := cases["site"].nunique()) <= MAX_FOLDS:
        raise InputError(f"Leaving one site out needs 2 to {MAX_FOLDS} sites, not {sites}. Use cross-validation.")
    if plan.kind == "folds":
        for wanted, word in _classes(dataset):
            if (found := cases["patient"][outcomes(cases) == wanted].nunique()) < plan.folds:
                remedy = f"Use at most {found} folds, or add cases." if found >= 2 else "Add cases."
                raise InputError(
                    f"There are too few cases for {plan.folds} folds: each fold needs {word}, "
                    f"and they come from only {counted(found, 'patient')}. {remedy}"
                )
