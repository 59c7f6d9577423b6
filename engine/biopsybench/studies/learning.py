"""A learning curve: one model, trained on growing shares of each training fold and always tested on all cases."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.estimate import Estimate
from biopsybench.prose import INTERVAL
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.studies.results import StudyResult
from biopsybench.studies.splits import assign_folds, outcomes, thinned, train_and_test
from biopsybench.tables.dataset import Dataset

SHARES = (1.0, 0.7, 0.5, 0.3, 0.15, 0.05)
FEWEST_OF_AN_OUTCOME = 6
MEASURES = {"binary": "AUC", "censored": "concordance"}


def learning_study(dataset: Dataset, name: str) -> Study:
    """It is an ordinary study, so it trains in the background and is kept like any other."""
    plan = SplitPlan()
    rarer = dataset.cases["patient"].groupby(outcomes(dataset.cases)).nunique().min() * (1 - 1 / plan.folds)
    shares = [share for share in SHARES if share * rarer >= FEWEST_OF_AN_OUTCOME]
    if 0.5 not in shares:
        raise InputError("There are too few cases of one outcome to train on a part of them. Add cases first.")
    models = [ModelChoice(name=name, label=f"{name} on {share:.0%}", share=share) for share in shares]
    return Study(models=tuple(models), split=plan)


def learning_curve(result: StudyResult) -> pd.DataFrame:
    """Return `model`, `share`, `cases` (lesions in the mean training side), `value`, `lower` and `upper`."""
    dataset, study = result.dataset, result.study
    assigned = assign_folds(dataset, study.split, study.seed, 1)
    sides = [train_and_test(assigned, dataset.patients, fold)[0] for fold in range(1, assigned.max() + 1)]
    metrics, _, metric = _measured(result)
    table = metrics[metrics["metric"] == metric].set_index("model").loc[result.labels, ["value", "lower", "upper"]]
    table["share"] = [study.choice(label).share for label in table.index]
    table["cases"] = [
        round(np.mean([len(np.unique(dataset.lesions[thinned(dataset.cases, rows, share, 0)])) for rows in sides]))
        for share in table["share"]
    ]
    return table.sort_values("share").reset_index()


def describe_learning(result: StudyResult) -> str:
    """Say whether the last doubling of the cases still helped, from the paired difference."""
    labels = {result.study.choice(label).share: label for label in result.labels}
    if not {1, 0.5} <= labels.keys():
        return "The fits on all cases, or on half of them, failed. So the curve cannot say whether more would help."
    _, pairs, metric = _measured(result)
    pair = pairs.set_index(["metric", "model_a", "model_b"]).loc[metric, labels[1], labels[0.5]]
    gain = Estimate("gain", pair["difference"], pair["lower"], pair["upper"])
    measure = MEASURES[result.dataset.outcome_kind]
    change = f"Going from half of the training cases to all changed the {measure} by {gain.text('+.3f', INTERVAL)}."
    if gain.lower > 0:
        return f"{change} The curve is still rising, so more cases may help."
    return f"{change} That is no clear gain, so more cases of the same kind may add little."


def _measured(result: StudyResult) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    if result.dataset.outcome_kind == "censored":
        return result.prognosis().metrics(), result.prognosis().pairs(), "c_index"
    return result.comparison().metrics(), result.comparison().pairs(), "auc"
