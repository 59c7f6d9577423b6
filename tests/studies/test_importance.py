import numpy as np
import pandas as pd
import pytest

from biopsybench import evaluate
from biopsybench.errors import InputError
from biopsybench.jobs.run import run_study
from biopsybench.studies import explanations
from biopsybench.studies.importance import describe_importance, permutation_importance
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.studies.results import collect
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column
from tests.models.made_up import noise_table, table


def study_of(*names, **choice):
    return Study(models=[ModelChoice(name=name, **choice) for name in names], split=SplitPlan(folds=4, repeats=2))


@pytest.fixture(scope="module")
def result():
    return run_study(table(), study_of("logistic", "c45", "entropy_network"))


def test_the_planted_inputs_matter_and_the_others_do_not(result):
    importance = permutation_importance(result, "logistic")
    assert importance["input"][importance["lower"] > 0].tolist() == ["size", "shape"]
    assert describe_importance(importance).startswith("It relies most on size.")
    assert describe_importance(importance).endswith("It also clearly uses shape.")
    assert describe_importance(importance[2:]).startswith("No single input")


def test_a_tree_that_memorises_noise_gets_no_credit_for_it():
    memorised = run_study(table(signal=False), study_of("c45", settings={"min_leaf": 1}))
    assert (permutation_importance(memorised, "c45")["lower"] <= 0).all()


@pytest.mark.parametrize("label", ["logistic", "c45"])
def test_the_loss_and_its_interval_are_delongs_paired_difference(result, label):
    first = result.predictions.query("model == @label and repeat == 1").set_index("row")
    scores = {"intact": first["score"], "shuffled": result.shuffled_scores(label)["size"][first.index]}
    pair = evaluate(first["truth"], scores, bootstrap=10).pairs.set_index("metric").loc["auc"]
    ours = permutation_importance(result, label).set_index("input").loc["size"]
    assert ours[["loss", "lower", "upper"]].tolist() == pytest.approx(pair[["difference", "lower", "upper"]].tolist())


@pytest.mark.parametrize("role", ["patient", "lesion"])
def test_copies_of_a_patient_do_not_narrow_the_interval(result, role):
    dataset, size = result.dataset, len(result.dataset.cells)
    cells = pd.concat([dataset.cells.assign(who=dataset.cells.index.astype(str))] * 2)
    columns = (*dataset.schema.columns, Column(name="who", role=role))
    doubled = Dataset(cells.set_axis(range(1, 2 * size + 1)), dataset.schema.model_copy(update={"columns": columns}))
    copies = [
        unit.model_copy(
            update={name: [row + size for row in getattr(unit, name)] for name in ("rows", "shuffled_rows")}
        )
        for unit in result.units
    ]
    twice = permutation_importance(collect(doubled, result.study, [*result.units, *copies]), "logistic")
    limits = ["loss", "lower", "upper"]
    np.testing.assert_allclose(twice[limits], permutation_importance(result, "logistic")[limits], atol=2e-4)


def test_too_wide_a_table_says_why_it_has_no_importance():
    with pytest.raises(InputError, match="at most 100 inputs"):
        permutation_importance(run_study(noise_table(12, 101, 0), study_of("c45")), "c45")


def test_an_inputs_effect_is_the_mean_risk_with_that_value_set(result, monkeypatch):
    monkeypatch.setattr(explanations, "EFFECT_CASES", 400)
    model, inputs = result.fitted("logistic"), result.dataset.inputs
    for name in ("size", "shape"):
        effect = explanations.input_effect(result, "logistic", name)
        expected = [model.predict_proba(inputs.assign(**{name: value}))[:, 1].mean() for value in effect.index]
        assert len(effect) >= 3
        np.testing.assert_allclose(effect, expected)


def test_each_folds_own_choices_are_counted(result):
    chosen = explanations.chosen_inputs(result, "entropy_network")
    assert (chosen.index[0], chosen.sum()) == ("shape, size", 8)
    assert explanations.chosen_settings(result, "logistic").empty
    tuned = explanations.chosen_settings(run_study(table(), study_of("cbr", tune=True)), "cbr")
    assert tuned.sum() == 8
    assert tuned.index.str.startswith("K* blend (%): ").all()


def test_the_risk_factor_table_widens_for_patients_with_several_rows(result):
    model = result.fitted("entropy_network")
    apart, paired = (explanations.risk_factor_table(model, pd.Series(np.arange(400) // rows)) for rows in (1, 2))
    assert apart["size"].value_counts().to_dict() == {1: 4, 2: 6, 3: 4}
    np.testing.assert_allclose(paired["sensitivity"], apart["sensitivity"])
    assert (paired["sensitivity_lower"] < apart["sensitivity_lower"]).all()
