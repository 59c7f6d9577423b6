import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from biopsybench.errors import InputError
from biopsybench.jobs.run import run_study
from biopsybench.models.registry import model_entry
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study, choose_models
from biopsybench.studies.results import collect
from biopsybench.studies.units import expand, run_unit
from tests.studies.tables import made_dataset, signal


def planned(*names, settings=(), tune=False, **split):
    return Study(models=choose_models(names, settings, tune), split=SplitPlan(**{"folds": 3, **split}))


def auc(result, label):
    scored = result.predictions[result.predictions["model"] == label]
    return roc_auc_score(scored["truth"], scored["score"])


def test_every_case_is_scored_once_a_repeat_in_the_same_fold_by_every_model():
    predictions = run_study(signal(), planned("logistic", "c45", repeats=2)).predictions
    folds = predictions.pivot(index=["repeat", "row"], columns="model", values="fold")
    assert len(folds) == 240
    assert folds["logistic"].equals(folds["c45"])


def test_a_model_scores_the_same_whatever_runs_beside_it_and_in_whatever_order():
    dataset, study = signal(), planned("c45", "ann")
    backwards = collect(dataset, study, [run_unit(dataset, study, unit) for unit in expand(dataset, study)[::-1]])
    beside = backwards.predictions[backwards.predictions["model"] == "ann"].reset_index(drop=True)
    pd.testing.assert_frame_equal(beside, run_study(dataset, planned("ann")).predictions)


@pytest.mark.parametrize("tune", [False, True])
def test_a_held_out_case_changes_no_other_score_of_its_fold(tune):
    dataset, study = signal(), planned("logistic", tune=tune)
    before = run_study(dataset, study).predictions.set_index("row")
    cells = dataset.cells.copy()
    cells.loc[1, "strong"] = "1e6"
    after = run_study(type(dataset)(cells, dataset.schema), study).predictions.set_index("row")
    same_fold = before["fold"] == before.loc[1, "fold"]
    assert after["score"][same_fold].drop(1).equals(before["score"][same_fold].drop(1))
    assert not after["score"][~same_fold].equals(before["score"][~same_fold])


def test_copies_of_a_patient_cannot_teach_a_model_her_outcome():
    rng = np.random.default_rng(1)
    women = np.repeat(np.arange(150), 4)
    columns = {"woman": women, **{name: rng.normal(size=150)[women] for name in "abc"}}
    truth = rng.integers(0, 2, 150)[women]
    grouped = run_study(made_dataset(truth, {"woman": "patient"}, **columns), planned("cbr"))
    ungrouped = run_study(made_dataset(truth, {"woman": "ignored"}, **columns), planned("cbr"))
    assert auc(grouped, "cbr") < 0.62 < 0.75 < auc(ungrouped, "cbr")


def test_a_model_that_raises_in_one_fold_is_failed_and_the_others_finish(monkeypatch):
    estimator, calls = model_entry("c45").estimator, iter(range(99))
    fit = estimator.fit

    def second_fit_raises(self, X, y):
        if next(calls) == 1:
            raise ArithmeticError("no split")
        return fit(self, X, y)

    monkeypatch.setattr(estimator, "fit", second_fit_raises)
    result = run_study(signal(), planned("c45", "logistic"), workers=1)
    assert result.failures == {"c45": "ArithmeticError: no split"}
    assert set(result.predictions["model"]) == {"logistic"}
    with pytest.raises(InputError, match="no fitted model"):
        result.fitted("c45")


def test_a_twin_without_the_strong_input_falls_to_chance():
    result = run_study(signal(400), planned("logistic").also_without(["strong"]))
    assert auc(result, "logistic") > 0.85
    assert auc(result, "logistic without strong") < 0.6


def test_the_assessment_is_an_input_only_on_request(mammographic):
    study = planned("logistic")
    plain = run_study(mammographic, study)
    seeing = run_study(mammographic, study.model_copy(update={"assessment_as_input": True}))
    assert seeing.fitted("logistic").n_features_in_ == plain.fitted("logistic").n_features_in_ + 1 == 5
    assert auc(seeing, "logistic") > auc(plain, "logistic") + 0.02


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ((), "No model is chosen"),
        ((ModelChoice(name="oracle"),), "no diagnosis model 'oracle'"),
        ((ModelChoice(name="logistic", settings={"depth": 3}),), "no setting 'depth'"),
        ((ModelChoice(name="gp", settings={"generations": "many"}),), "gp.generations cannot be 'many'"),
        ((ModelChoice(name="logistic", without=("strong", "noise")),), "has no inputs"),
    ],
)
def test_a_study_that_cannot_run_is_refused_before_it_starts(models, message):
    with pytest.raises(InputError, match=message):
        expand(signal(), Study(models=models))
