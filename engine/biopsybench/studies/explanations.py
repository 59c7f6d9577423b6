"""What a study's fits are like, as tables. These describe models; what the models achieve is in the predictions."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biopsybench.evaluation.intervals import exact
from biopsybench.studies.results import StudyResult
from biopsybench.studies.training import model_inputs

if TYPE_CHECKING:
    from biopsybench.fitting.estimator import Model
    from biopsybench.models.entropy_network import EntropyNetworkClassifier

EFFECT_CASES = 150
EFFECT_POINTS = 19
MOST_LEVELS = 30


def inputs_seen(result: StudyResult, label: str) -> pd.DataFrame:
    """Return the table that a model's final fit was trained on."""
    return model_inputs(result.dataset, result.study.choice(label), result.study.assessment_as_input)


def input_effect(
    result: StudyResult, label: str, name: str, model: "Model | None" = None, column: str = "score"
) -> pd.Series:
    """Return the mean risk if every case had each value of one input: its partial dependence (Friedman 2001).

    `model` stands in for the final fit, and `column` is which of its predictions to average.
    """
    inputs = inputs_seen(result, label)
    known = inputs[name].dropna()
    if isinstance(known.dtype, pd.CategoricalDtype):
        counts = known.value_counts()[:MOST_LEVELS]
        values = counts[counts > 0].sort_index().index
    else:
        values = pd.Index(known.quantile(np.linspace(0.05, 0.95, EFFECT_POINTS), "nearest").dropna().unique())
    if values.empty:
        return pd.Series(dtype=float, name=name)
    cases = inputs.sample(min(len(inputs), EFFECT_CASES), random_state=0)
    altered = pd.concat([cases] * len(values)).assign(**{name: values.repeat(len(cases))})
    risks = (model or result.fitted(label)).score_columns(altered)[column].reshape(len(values), -1)
    return pd.Series(risks.mean(axis=1), values, name=name)


def chosen_inputs(result: StudyResult, label: str) -> pd.Series:
    """Count the training folds whose own search chose each set of inputs, the commonest first."""
    return _tally([", ".join(sorted(notes["inputs"])) for notes in result.fold_notes(label) if "inputs" in notes])


def chosen_settings(result: StudyResult, label: str) -> pd.Series:
    """Count the training folds whose own tuning chose each set of settings, the commonest first."""
    fields = result.entry(label).settings.model_fields
    tuned = [notes["tuned"] for notes in result.fold_notes(label) if "tuned" in notes]
    return _tally(["; ".join(f"{fields[name].title}: {value}" for name, value in each.items()) for each in tuned])


def _tally(choices: list[str]) -> pd.Series:
    return pd.Series(dict(Counter(choices).most_common()), dtype=int)


def risk_factor_table(model: "EntropyNetworkClassifier", patients: pd.Series) -> pd.DataFrame:
    """Return `factors`, `size`, and `sensitivity`, `specificity` and `accuracy` with their `_lower` and `_upper`.

    There is a row for each trial of the search, the chosen one first. A patient's rows count as one case.
    """
    trials = model.search_table()
    repeated = (patients.value_counts() ** 2).sum() / len(patients)
    table = {"factors": trials["factors"].map(", ".join), "size": trials["factors"].map(len)}
    for name, hits, cases in (
        ("sensitivity", trials["found"], trials["positives"]),
        ("specificity", trials["cleared"], trials["negatives"]),
        ("accuracy", trials["found"] + trials["cleared"], trials["positives"] + trials["negatives"]),
    ):
        lower, upper = exact(hits / repeated, cases / repeated)
        table |= {name: hits / cases, f"{name}_lower": lower, f"{name}_upper": upper}
    return pd.DataFrame(table)
