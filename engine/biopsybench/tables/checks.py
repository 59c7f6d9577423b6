"""What looks wrong across a dataset's rows. Nothing here changes the data."""

import numpy as np
import pandas as pd

from biopsybench.prose import counted
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import about_rows
from biopsybench.tables.schema import Finding

# The rule of thumb of Peduzzi and colleagues (1996).
_EVENTS_PER_PARAMETER = 10


def check_dataset(dataset: Dataset, signatures: np.ndarray, trains: bool) -> list[Finding]:
    """`signatures` are equal for rows whose inputs and assessment are."""
    positive = pd.Series(dataset.positive, index=dataset.cells.index)
    findings = _groups(dataset, positive)
    if trains or dataset.with_role("patient"):
        findings += _duplicates(dataset, positive, signatures)
    return findings + (_events(dataset, positive) if trains else [])


def _disagreeing(positive: pd.Series, groups: np.ndarray) -> np.ndarray:
    positives = np.bincount(groups, weights=positive)
    return ((positives > 0) & (positives < np.bincount(groups)))[groups]


def _groups(dataset: Dataset, positive: pd.Series) -> list[Finding]:
    words, findings = dataset.schema.words, []
    if dataset.with_role("lesion"):
        lesions = dataset.lesions
        mixed = _disagreeing(positive, lesions)
        message = (
            f"The rows of {counted(len(pd.unique(lesions[mixed])), 'lesion')} disagree about the outcome. "
            f"Such a lesion counts as {words.positive}."
        )
        findings += about_rows(message, positive.index[mixed])
    elif dataset.with_role("patient"):
        patients = dataset.patients
        mixed = _disagreeing(positive, patients)
        message = (
            f"Both outcomes occur in {counted(len(pd.unique(patients[mixed])), 'patient')}. "
            "That is right for separate lesions, and an error for the same one."
        )
        findings += about_rows(message, positive.index[mixed])
    return findings


def _duplicates(dataset: Dataset, positive: pd.Series, signatures: np.ndarray) -> list[Finding]:
    if not dataset.with_role("input") or dataset.with_role("lesion"):
        return []
    twins = pd.Index(signatures).duplicated(keep=False)
    positive, alike = positive[twins], pd.factorize(signatures[twins])[0]
    identified = bool(dataset.with_role("patient"))
    keys = pd.DataFrame({"alike": 2 * alike + positive, "patient": dataset.patients[twins] if identified else 0})
    if dataset.outcome_kind == "censored":
        keys["time"] = dataset.target["time"][twins]
    repeats = positive.index[keys.duplicated()]
    found = f"Found {counted(len(repeats), 'repeat')} of an earlier row"
    if identified:
        return about_rows(f"{found} of the same patient. They are kept, so remove any entered twice.", repeats)
    findings = about_rows(
        f"{found}. Different women can have the same values, so they are kept.", repeats, level="note"
    )
    if dataset.outcome_kind == "binary":
        mixed = positive.index[_disagreeing(positive, alike)]
        message = f"{len(mixed):,} rows have the same values as another row but the opposite outcome. They are kept."
        findings += about_rows(message, mixed, level="note")
    return findings


def _events(dataset: Dataset, positive: pd.Series) -> list[Finding]:
    inputs, words = dataset.with_role("input"), dataset.schema.words
    parameters = dataset.parameters
    lesions = np.bincount(dataset.lesions, weights=positive) > 0
    count, label = int(lesions.sum()), words.positive_plural
    if dataset.outcome_kind == "binary" and len(lesions) - count < count:
        count, label = len(lesions) - count, f"{words.negative} {words.units}"
    if count >= _EVENTS_PER_PARAMETER * parameters:
        return []
    categories = f" ({parameters:,} terms, counting categories)" if parameters != len(inputs) else ""
    message = (
        f"Too few events: {count:,} {label} for {counted(len(inputs), 'input')}{categories}, where about "
        f"{_EVENTS_PER_PARAMETER} for each is advised. Models may overfit, so consider fewer inputs."
    )
    return [Finding(message=message, level="warning")]
