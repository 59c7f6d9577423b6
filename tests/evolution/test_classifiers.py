"""What GP and DGP promise beyond the checks that every model passes."""

import threading
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sksurv.metrics import concordance_index_censored

from benchmarks import synthetic
from biopsybench import DGPClassifier, GPClassifier, InputError
from biopsybench.errors import Cancelled
from biopsybench.evolution import trees
from biopsybench.evolution.estimator import FormulaModel
from biopsybench.evolution.outcome import Outcome
from biopsybench.models.registry import model_entry

X, y = synthetic.draw(synthetic.interaction, 600, seed=0)
NEW, TRUTH = synthetic.draw(synthetic.interaction, 3000, seed=1)
QUICK = {"generations": 30, "population_size": 200, "random_state": 0}


def held_out_auc(model, new=NEW):
    return roc_auc_score(TRUTH, model.predict_proba(new)[:, 1])


@pytest.fixture(scope="module")
def fitted():
    return GPClassifier(random_state=0).fit(X, y)


def test_the_default_search_finds_an_interaction_that_logistic_regression_cannot(fitted):
    assert held_out_auc(fitted) > held_out_auc(model_entry("logistic").build({}).fit(X, y)) + 0.1
    assert {"x1", "x3", "x5"} <= set(fitted.inputs_used())
    assert fitted.size_ == len(fitted.formulas[0].tree) <= 25


def test_the_probabilities_are_calibrated_on_the_training_cases(fitted):
    assert fitted.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.005)
    assert fitted.formulas[0].training_auc == pytest.approx(roc_auc_score(y, fitted.predict_proba(X)[:, 1]))


def test_the_papers_settings():
    paper = DGPClassifier.paper()
    assert (paper.population_size, paper.islands, paper.migrants, paper.migration_interval) == (1000, 10, 10, 100)
    assert (paper.tournament_size, paper.crossover_probability, paper.mutation_probability) == (4, 0.7, 0.3)
    assert (paper.initial_depth, paper.max_depth, paper.max_length, paper.generations) == (5, 12, None, 1000)
    assert model_entry("dgp").build({"preset": "paper"}, None).get_params() == paper.get_params()
    paper.set_params(max_length=20, random_state=0).fit(X[:60], y[:60])
    assert paper.evaluations_ == 1_000_000
    assert paper.migrations_ == list(range(100, 1001, 100))
    assert paper.history_.shape == (10, 1001, 3)


@pytest.mark.parametrize("make", [DGPClassifier, DGPClassifier.paper])
def test_threads_never_change_the_result(make):
    one, three = (make(**QUICK, migration_interval=4, migrants=3, n_jobs=jobs).fit(X, y) for jobs in (1, 3))
    assert one.members_ == three.members_
    np.testing.assert_array_equal(one.history_, three.history_)
    other = make(**QUICK, migration_interval=4, migrants=3).set_params(random_state=1).fit(X, y)
    assert not np.array_equal(other.history_, one.history_)


def test_a_pick_from_the_front_is_the_model_trained_with_that_pick():
    model = GPClassifier(**QUICK).fit(X, y)
    sizes, costs = zip(*((each.size, each.cost) for each in model.front), strict=True)
    assert (np.diff(sizes) > 0).all()
    assert (np.diff(costs) < 0).all()
    assert model.size_ == sizes[-1]
    picked = model.picked(sizes[2])
    assert picked.size_ == sizes[2]
    assert picked.members_ == GPClassifier(**QUICK, pick_size=sizes[2]).fit(X, y).members_


def test_a_bag_averages_different_formulas():
    bag = GPClassifier(**QUICK, bag=4).fit(X, y)
    assert len(set(bag.formula_.splitlines())) == 4
    assert bag.evaluations_ == 4 * 200 * 30
    alone = [roc_auc_score(TRUTH, formula.log_odds(NEW)) for formula in bag.formulas]
    assert held_out_auc(bag) > np.mean(alone)


def test_partial_auc_prefers_the_input_that_misses_no_subgroup():
    rng, cancer = np.random.default_rng(0), np.arange(1000) % 2
    finds_most = rng.normal(size=1000) + 6 * cancer * (rng.random(1000) < 0.8)
    finds_all = rng.normal(size=1000) + 1.2 * cancer
    for fitness, chosen in [("likelihood", "x1"), ("partial_auc", "x2")]:
        model = GPClassifier(**QUICK, fitness=fitness, max_length=1)
        assert model.fit(np.column_stack([finds_most, finds_all]), cancer).formula_ == chosen


def test_patience_stops_a_search_that_has_settled():
    model = GPClassifier(**QUICK, patience=10).set_params(generations=5000).fit(X[:, :1], y)
    assert 10 * 200 <= model.evaluations_ < 200 * 200


def test_a_sample_of_a_large_table_keeps_its_rare_outcome_and_its_prevalence():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(20_000, 3))
    rare = 2 * inputs[:, 0] + rng.logistic(size=20_000) > 7
    risk = GPClassifier(**QUICK, search_rows=400).fit(inputs, rare).predict_proba(inputs)[:, 1]
    assert roc_auc_score(rare, risk) > 0.9
    assert risk.mean() == pytest.approx(rare.mean(), rel=0.05)


@pytest.mark.parametrize("make", [GPClassifier, GPClassifier.paper])
def test_constant_and_huge_columns_and_overflow_never_give_nan(make):
    def awkward(table):
        huge = np.where(np.arange(len(table)) % 7, table[:, 1], 1e300)
        return np.column_stack([table, np.zeros(len(table)), np.full(len(table), 1e30), huge, -huge])

    model = make(**QUICK).fit(awkward(X), y)
    assert held_out_auc(model, awkward(NEW)) > 0.6
    assert np.isfinite(model.history_).all()
    extremes = np.random.default_rng(0).choice([0, 1e308, -1e308, 5e-324, np.inf, np.nan], (500, 14))
    assert np.isfinite(model.predict_proba(extremes)).all()


@pytest.mark.parametrize("unit", [1e-30, 1e-9, 1e20, 1e60])
def test_an_input_in_an_extreme_unit_is_still_used(unit):
    model = GPClassifier(**QUICK).fit(X * unit, y)
    assert held_out_auc(model, NEW * unit) > 0.65
    assert model.size_ <= 25


def test_inputs_that_say_nothing_give_the_prevalence():
    model = GPClassifier(**QUICK).fit(np.ones((40, 2)), np.arange(40) < 10)
    np.testing.assert_allclose(model.predict_proba([[1, 1], [5, -3]])[:, 1], 0.25, atol=1e-3)
    assert model.inputs_used() == []


def test_progress_has_a_fitness_for_each_island():
    reports = []
    DGPClassifier(**QUICK, islands=4, migration_interval=10).fit(X, y, monitor=reports.append)
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert {len(report.fitness) for report in reports if not report.waiting_for} == {4}


def test_cancel_ends_a_search_that_would_take_hours():
    def cancel(progress):
        if not progress.waiting_for:
            raise Cancelled

    before = set(threading.enumerate())
    with pytest.raises(Cancelled):
        GPClassifier(population_size=20_000, generations=100_000).fit(NEW, TRUTH, monitor=cancel)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (GPClassifier(max_depth=500), "max_depth"),
        (GPClassifier(max_length=0), "max_length"),
        (GPClassifier(generations="5"), "generations"),
        (GPClassifier(population_size=1e3), "Write 1000, not 1000.0"),
        (GPClassifier(fitness="accuracy"), "fitness"),
        (GPClassifier(bag=2, pick_size=5, population_size=-1), "population_size"),
        (DGPClassifier(population_size=30, islands=10, migrants=5), "at least 60"),
    ],
)
def test_a_bad_setting_is_named(model, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(X, y)


def test_a_stored_formula_cannot_name_anything_but_a_primitive():
    with pytest.raises(InputError, match="unknown function"):
        trees.from_tokens(["add", "ARG0", "__import__('os')"])


def test_the_same_search_serves_a_censored_outcome():
    @dataclass(repr=False, eq=False, kw_only=True)
    class Survival(FormulaModel):
        def fit(self, inputs, time, event):
            self._learn_encoding(inputs)
            self._evolve(inputs, Outcome.censored(time, event), None)
            return self

    rng = np.random.default_rng(0)
    inputs, truth = synthetic.thresholds(rng, 1200)
    due, check_up = rng.exponential(np.exp(-truth)), rng.exponential(3, 1200)
    time, event = np.minimum(due, check_up), due < check_up
    model = Survival(random_state=0).fit(inputs[:700], time[:700], event[:700])
    ours, best = (
        concordance_index_censored(event[700:], time[700:], risk[700:])[0] for risk in (model._log_odds(inputs), truth)
    )
    assert ours > best - 0.03
