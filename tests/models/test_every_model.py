"""The checks that every registry entry passes. A new model is tested by being registered."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid
from sklearn.utils.estimator_checks import check_estimator
from sksurv.metrics import concordance_index_censored

from biopsybench.errors import InputError
from biopsybench.jobs.run import run_study
from biopsybench.models.registry import model_entry, model_names
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from tests.models.made_up import noise_table, pictures, table

ENTRIES = [(name, outcome) for outcome in ("binary", "censored") for name in model_names(outcome)]
# A reference that ignores its inputs on purpose.
BLIND = ["kaplan_meier"]
# Any model that has one of these settings runs with at most this much.
QUICK = {"generations": 20, "population_size": 200, "trees": 25, "epochs": 300}

# These look for scikit-learn's own wording in a message, or pass an object that is neither an array nor a table.
NOT_OURS = {
    "check_n_features_in_after_fitting",
    "check_estimators_empty_data_messages",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_classifier_data_not_an_array",
    "check_classifiers_regression_target",
    "check_classifier_not_supporting_multiclass",
    "check_fit2d_1sample",
}
TABLE_ENTRIES = [(name, outcome) for name, outcome in ENTRIES if name not in ("single_stage", "two_stage")]
TABLE_CLASSIFIERS = [name for name, outcome in TABLE_ENTRIES if outcome == "binary"]

every_entry = pytest.mark.parametrize(("name", "outcome"), ENTRIES)
every_table_entry = pytest.mark.parametrize(("name", "outcome"), TABLE_ENTRIES)


def quick(entry):
    defaults = entry.resolve({})
    return {name: min(most, defaults[name]) for name, most in QUICK.items() if defaults.get(name)}


def cases_for(entry, outcome, signal):
    made_up = table(outcome, signal)
    return pictures(signal) if entry.unsuitable(made_up) else made_up


def discrimination(target, scores):
    if target.dtype.names:
        return concordance_index_censored(target["event"], target["time"], scores)[0]
    return roc_auc_score(target, scores)


def held_out_discrimination(name, dataset, folds, seed=0):
    choice = ModelChoice(name=name, settings=quick(model_entry(name, dataset.outcome_kind)))
    result = run_study(dataset, Study(models=(choice,), split=SplitPlan(folds=folds), seed=seed))
    assert result.failures == {}
    return discrimination(dataset.target, result.predictions["score"].to_numpy())


class Fit:
    """A model trained on the even rows, with its scores for the odd ones."""

    def __init__(self, name, outcome):
        self.entry = model_entry(name, outcome)
        dataset = cases_for(self.entry, outcome, signal=True)
        inputs = self.entry.inputs(dataset)
        self.X, self.y, self.new, self.truth = inputs[::2], dataset.target[::2], inputs[1::2], dataset.target[1::2]
        self.model = self.entry.build(quick(self.entry), seed=1).fit(self.X, self.y)
        self.scores = self.score(self.new)

    def score(self, inputs):
        return self.model.score_columns(inputs)["score"]


fit = cache(Fit)


@every_entry
def test_the_entry_explains_itself_and_its_settings(name, outcome):
    entry = model_entry(name, outcome)
    assert entry.name == name
    assert all([entry.title, entry.description, entry.source])
    assert all(field.title and field.description for field in entry.settings.model_fields.values())
    for settings in [*({"preset": preset} for preset in entry.presets), *ParameterGrid(dict(entry.tuning))]:
        built = entry.build(settings)
        assert clone(built).get_params() == built.get_params()


@every_entry
def test_a_higher_score_is_a_greater_risk(name, outcome):
    fitted = fit(name, outcome)
    assert discrimination(fitted.truth, fitted.scores) >= (0.5 if name in BLIND else 0.68)


@every_entry
def test_pure_noise_scores_near_a_half(name, outcome):
    dataset = cases_for(model_entry(name, outcome), outcome, signal=False)
    # Three standard errors of a chance AUC.
    assert held_out_discrimination(name, dataset, folds=2) == pytest.approx(
        0.5, abs=3 / np.sqrt(3 * len(dataset.cells))
    )


@pytest.mark.parametrize(
    "name",
    [name if name == "logistic" else pytest.param(name, marks=pytest.mark.slow) for name in TABLE_CLASSIFIERS],
)
def test_many_columns_of_noise_do_not_leak_through_a_search_or_a_scaling(name):
    aucs = [held_out_discrimination(name, noise_table(40, 500, seed), folds=2, seed=seed) for seed in range(20)]
    assert np.mean(aucs) < 0.6


@every_entry
def test_the_same_seed_gives_the_same_model_and_leaves_the_data_alone(name, outcome):
    fitted = fit(name, outcome)
    X, y = fitted.X.copy(), fitted.y.copy()
    np.testing.assert_array_equal(clone(fitted.model).fit(X, y).score_columns(fitted.new)["score"], fitted.scores)
    pd.testing.assert_frame_equal(X, fitted.X)
    np.testing.assert_array_equal(y, fitted.y)


@every_entry
def test_a_stored_model_gives_the_same_scores(name, outcome):
    fitted = fit(name, outcome)
    restored = fitted.entry.estimator.from_state(json.loads(json.dumps(fitted.model.to_state())))
    np.testing.assert_equal(restored.score_columns(fitted.new), fitted.model.score_columns(fitted.new))
    assert restored.fold_notes().keys() == fitted.model.fold_notes().keys()


@every_entry
def test_a_cases_score_does_not_depend_on_the_cases_beside_it(name, outcome):
    fitted = fit(name, outcome)
    np.testing.assert_allclose(fitted.score(fitted.new[::-1])[::-1], fitted.scores, atol=1e-9)
    np.testing.assert_allclose(fitted.score(fitted.new[3:4]), fitted.scores[3:4], atol=1e-9)


@every_table_entry
def test_columns_and_levels_are_matched_by_name(name, outcome):
    fitted = fit(name, outcome)
    shapes = fitted.new["shape"]
    reordered = fitted.new.assign(shape=shapes.cat.reorder_categories(shapes.cat.categories[::-1])).iloc[:, ::-1]
    np.testing.assert_allclose(fitted.score(reordered), fitted.scores, atol=1e-9)
    with pytest.raises(InputError, match="shape"):
        fitted.score(fitted.new.drop(columns="shape"))


@every_table_entry
def test_strange_new_cases_get_a_score(name, outcome):
    fitted = fit(name, outcome)
    strange = fitted.new[:4].assign(shape=["unheard of", None, "oval", "oval"], size=[1.0, np.nan, 1e12, -1e12])
    strange.iloc[1] = np.nan
    scores = fitted.score(strange)
    assert np.isfinite(scores).all()
    assert outcome == "censored" or ((scores >= 0) & (scores <= 1)).all()


@every_table_entry
def test_a_few_cases_with_useless_columns_can_be_learned_from(name, outcome):
    fitted = fit(name, outcome)
    useless = {"empty": np.nan, "constant": 7.0, "one word": "same", "copy": lambda X: X["size"]}
    model = clone(fitted.model).fit(fitted.X[:10].assign(**useless), fitted.y[:10])
    assert np.isfinite(model.score_columns(fitted.new.assign(**useless))["score"]).all()


@pytest.mark.parametrize("name", model_names())
def test_a_classifier_takes_words_for_outcomes_and_refuses_a_single_one(name):
    fitted = fit(name, "binary")
    words = np.array(["benign", "malignant"])
    model = clone(fitted.model).fit(fitted.X, words[fitted.y])
    np.testing.assert_allclose(model.predict_proba(fitted.new), np.column_stack([1 - fitted.scores, fitted.scores]))
    assert (model.predict(fitted.new) == words[(fitted.scores > 0.5).astype(int)]).all()
    with pytest.raises(InputError, match="two classes"):
        clone(fitted.model).fit(fitted.X, np.ones(len(fitted.X)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TABLE_CLASSIFIERS)
def test_scikit_learns_own_checks(name):
    checks = check_estimator(model_entry(name).build(quick(model_entry(name))), on_fail=None)
    assert {check["check_name"] for check in checks if check["status"] == "failed"} <= NOT_OURS
