import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sksurv.linear_model import CoxPHSurvivalAnalysis
from statsmodels.duration.hazard_regression import PHReg

from biopsybench.errors import InputError
from biopsybench.jobs.run import run_study
from biopsybench.models.registry import model_entry, model_names
from biopsybench.prognosis.cox import CoxModel
from biopsybench.prognosis.patient import Outlook
from biopsybench.prognosis.recurrence_surface import RecurrenceSurface
from biopsybench.prognosis.survival import FollowUp
from biopsybench.prognosis.survival_network import yearly_targets
from biopsybench.prognosis.years import YEARS
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.examples import load_example
from tests.prognosis.made_up import cohort, records, true_curves


@pytest.fixture(scope="module")
def wisconsin():
    dataset = load_example("wpbc")
    return dataset.inputs[["tumour size", "positive nodes"]], dataset.target


def quick(name):
    return model_entry(name, "censored").build({"generations": 15} if name == "gp" else {})


def test_cox_is_rs(wisconsin, from_r):
    X, y = wisconsin
    complete = X.notna().all(axis=1).to_numpy()
    X, y = X[complete], y[complete]
    expected = from_r["value"][["coefficient_tsize", "coefficient_pnodes", "apparent_c_index"]].tolist()
    for model, tolerance in ((CoxModel(penalty=0), 1e-7), (CoxModel(), 1e-4)):
        assert [*model.fit(X, y).coef_, model.score(X, y)] == pytest.approx(expected, abs=tolerance)
    peer = PHReg(y["time"], X.to_numpy(), y["event"], ties="efron").fit()
    ratios = CoxModel(penalty=0).fit(X, y).hazard_ratios()
    assert ratios["change"].tolist() == ["tumour size, 1 more", "positive nodes, 10 more"]
    np.testing.assert_allclose(ratios[["lower", "upper"]], np.exp(peer.conf_int() * [[1], [10]]), rtol=1e-4)


def test_coxs_curves_are_scikit_survivals():
    follow_up, risk = cohort()
    X, y = np.column_stack([risk, risk**2]), records(follow_up)
    expected = [curve(YEARS) for curve in CoxPHSurvivalAnalysis(ties="efron").fit(X, y).predict_survival_function(X)]
    np.testing.assert_allclose(CoxModel(penalty=0).fit(X, y).predict_survival(X), expected, atol=1e-6)


def test_coxs_score_does_not_move_with_an_inputs_origin(wisconsin):
    X, y = wisconsin
    np.testing.assert_allclose(
        CoxModel().fit(X + 1990, y).predict(X + 1990), CoxModel().fit(X, y).predict(X), atol=1e-8
    )


def test_the_networks_targets_follow_the_surveys_examples():
    # Of 100: 20 recur and 5 leave in the first year, 10 recur in the second, and one recurs at 43 months.
    time, event = (
        np.repeat([0.5, 0.9, 1.5, 43 / 12, 12], [20, 5, 10, 1, 64]),
        np.repeat([1, 0, 1, 1, 0], [20, 5, 10, 1, 64]),
    )
    follow_up = FollowUp(time, event)
    targets = yearly_targets(follow_up)
    assert follow_up.free(2) == pytest.approx(0.6933, abs=5e-5)
    assert targets[35].tolist() == [1, 1, 1, -1, -1, -1, -1, -1, -1, -1]
    assert targets[20, :4] == pytest.approx(2 * np.array([1, 65 / 75, 65 / 75, 64 / 75]) - 1)
    assert (targets[-1] == 1).all()


def test_the_surface_reaches_the_optimum_of_the_papers_program(wisconsin):
    X, y = wisconsin[0].fillna(0).to_numpy(), wisconsin[1]
    event, cases = y["event"], len(y)
    late, early = event / event.sum(), np.where(event, 0.1 / event.sum(), 1 / (~event).sum())
    primal = linprog(
        np.r_[0, 0, 0, late, early],
        A_eq=np.column_stack([X, np.ones(cases), -np.eye(cases), np.eye(cases)]),
        b_eq=y["time"],
        bounds=[(None, None)] * 3 + [(0, None)] * 2 * cases,
    )
    error = RecurrenceSurface(sparsity=0).fit(X, y).predict_years(X) - y["time"]
    assert late @ error.clip(min=0) - early @ error.clip(max=0) == pytest.approx(primal.fun)


@pytest.mark.parametrize("name", model_names("censored"))
def test_curves_are_near_the_truth_never_rise_and_stop_with_the_follow_up(name):
    follow_up, risk = cohort(cases=1500)
    stopped = FollowUp(follow_up.time.clip(max=7.5), follow_up.event & (follow_up.time <= 7.5))
    X = pd.DataFrame({"risk": risk})
    model = quick(name).fit(X, records(stopped))
    curves, truth = model.predict_survival(X), true_curves(risk)[:, :7]
    assert curves.shape == truth.shape
    assert np.abs(curves - (truth.mean(axis=0) if name == "kaplan_meier" else truth)).mean() < 0.05
    extreme = model.predict_survival(pd.DataFrame({"risk": [-1e9, -9, 0, 9, 1e9, np.nan]}))
    assert (np.diff(extreme, prepend=1, append=0) <= 0).all()
    outlook = Outlook.of(model, X[:1])
    assert outlook.milestones == [5, 7]
    assert outlook.of_100(5) == round(100 * curves[0, 4])
    assert "followed for 8 years" in outlook.limit


def test_an_outcome_that_cannot_be_learned_from_is_refused(wisconsin):
    X, y = wisconsin
    for field, values, message in (("event", False, "None of these"), ("time", -1, "negative"), ("time", 900, "unit")):
        wrong = y.copy()
        wrong[field] = values
        with pytest.raises(InputError, match=message):
            CoxModel().fit(X, wrong)
    with pytest.raises(InputError, match="a record for each case"):
        CoxModel().fit(X, y["event"])


def test_tuning_by_concordance_shrinks_cox_where_inputs_are_many():
    study = Study(models=(ModelChoice(name="cox", tune=True),), split=SplitPlan(folds=3))
    chosen = [notes["tuned"]["penalty"] for notes in run_study(load_example("wpbc"), study).fold_notes("cox")]
    assert np.median(chosen) >= 1


@pytest.mark.parametrize("name", ["survival_network", "gp"])
def test_on_rotterdam_it_keeps_up_with_cox(name):
    choice = ModelChoice(name=name, settings={"generations": 40} if name == "gp" else {})
    result = run_study(
        load_example("rotterdam"), Study(models=(choice, ModelChoice(name="cox")), split=SplitPlan(folds=3))
    )
    assert result.prognosis().estimate("cox").value == pytest.approx(0.676, abs=0.005)
    assert result.prognosis().difference(name, "cox")[0].value > -0.01


@pytest.mark.parametrize("unit", [1e-200, 1e306])
@pytest.mark.parametrize("name", ["cox", "survival_network", "recurrence_surface"])
def test_an_inputs_unit_changes_no_curve(name, unit):
    follow_up, risk = cohort()
    plain, extreme = (
        model_entry(name, "censored").build({}, 0).fit(X, records(follow_up)).predict_survival(X)
        for X in (risk[:, None], risk[:, None] * unit)
    )
    np.testing.assert_allclose(extreme, plain, atol=1e-4)


def test_a_pick_from_the_front_has_the_curves_of_the_model_trained_with_that_pick():
    X, y = (dataset := load_example("gbsg_harmonised")).inputs, dataset.target
    whole, small = (quick("gp").set_params(random_state=0, pick_size=size).fit(X, y) for size in (None, 3))
    assert small.size_ < whole.size_
    np.testing.assert_array_equal(whole.picked(3).predict_survival(X), small.predict_survival(X))


def test_two_inputs_that_say_the_same_get_no_hazard_ratio():
    dataset = load_example("gbsg_harmonised")
    alone = CoxModel().fit(dataset.inputs, dataset.target).hazard_ratios().set_index("input")
    twice = dataset.inputs.assign(months=12 * dataset.inputs["age"])
    ratios = CoxModel().fit(twice, dataset.target).hazard_ratios().set_index("input")
    assert ratios.loc[["age", "months"], ["hazard_ratio", "lower", "upper"]].isna().all(axis=None)
    pd.testing.assert_frame_equal(ratios.drop(["age", "months"]), alone.drop("age"), rtol=1e-3)
