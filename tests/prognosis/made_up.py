"""Follow-up with many ties, and scores for it."""

import numpy as np
import pandas as pd
from sksurv.util import Surv

from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.survival import FollowUp
from biopsybench.prognosis.years import COLUMNS, YEARS
from biopsybench.tables.schema import Column
from tests.models.made_up import as_dataset


def cohort(seed=0, cases=300):
    """Return follow-up in quarters of a year, and each case's true log hazard ratio to one decimal."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=cases).round(1)
    event, check_up = rng.exponential(8 * np.exp(-risk)), rng.uniform(0, 14, cases)
    return FollowUp(np.ceil(4 * np.minimum(event, check_up)) / 4, event < check_up), risk


def true_curves(risk):
    return np.exp(-np.outer(np.exp(risk), YEARS / 8))


def records(follow_up, later=0.0):
    """`later` moves each check-up past the events at the same time."""
    return Surv.from_arrays(follow_up.event, follow_up.time + later * ~follow_up.event)


def compared(follow_up, scores, repeats=1, patients=None):
    """A score that is NaN is absent."""
    values = {"outcome": follow_up.event, "time": follow_up.time}
    columns = [Column(name="time", role="time", kind="number", unit="years")]
    if patients is not None:
        values["patient"] = patients
        columns.append(Column(name="patient", role="patient"))
    dataset = as_dataset(values, columns)
    parts = [
        pd.DataFrame(true_curves(risk), columns=COLUMNS).assign(
            row=dataset.cells.index, model=model, repeat=repeat + 1, fold=1, score=risk
        )
        for model, risk in scores.items()
        for repeat in range(repeats)
    ]
    return PrognosisComparison(pd.concat(parts).dropna(subset="score"), dataset)
