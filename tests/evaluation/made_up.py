"""Comparisons built straight from arrays."""

import numpy as np
import pandas as pd
from scipy.special import expit

from biopsybench.evaluation.comparison import Comparison
from biopsybench.tables.schema import Schema


def compare(truth, scores, *, assessment=None, patient=None, lesion=None, folds=1, schema=None, **options):
    """`scores` maps each model to `[lesion]` or `[repeat, lesion]`. Rows count from 1."""
    rows = pd.RangeIndex(1, len(truth) + 1, name="row")
    lesion = rows if lesion is None else lesion
    cases = pd.DataFrame({"truth": truth, "patient": lesion if patient is None else patient, "lesion": lesion}, rows)
    if assessment is not None:
        given = pd.Series(assessment, rows).astype(str)
        cases["assessment"] = given.where(~given.isin(["0", "6", "C1", ""])).astype("category")
        cases["incomplete"] = given.isin(["0", "C1"])
    lines = [
        pd.DataFrame({"row": rows, "model": model, "repeat": repeat, "fold": folds, "score": values})
        for model, repeats in scores.items()
        for repeat, values in enumerate(np.atleast_2d(repeats).astype(float), 1)
    ]
    schema = Schema(name="made up", columns=(), positive=("1",), **schema or {})
    return Comparison(pd.concat(lines, ignore_index=True), cases, schema, **options)


def series(size=600, seed=0):
    """Return the truth, two models' probabilities, an assessment and five folds."""
    rng = np.random.default_rng(seed)
    truth = rng.random(size) < 0.45
    signal = 1.6 * (truth - 0.5) + rng.normal(size=size)
    scores = {"a": expit(1.6 * signal), "b": expit(signal + rng.normal(size=size)).round(1)}
    category = np.digitize(truth + 0.3 * signal + rng.normal(size=size), [-1.5, -0.5, 1.3]) + 2
    return truth, scores, category, np.arange(size) % 5 + 1


def from_counts(counts):
    """Return truth and category, given each category's benign and malignant counts."""
    pairs = [(truth, name) for name, each in counts.items() for truth in (0, 1) for _ in range(each[truth])]
    return np.array([truth for truth, _ in pairs]), np.array([name for _, name in pairs])


def metric(table, model, name):
    return table.set_index(["model", "metric"]).loc[(model, name)]
