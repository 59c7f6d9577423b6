"""The compiled loop, against DEAP's interpreter and scikit-learn's fits."""

from unittest import mock

import numpy as np
import pytest
from deap import gp
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import log_loss, roc_auc_score

from biopsybench import GPClassifier
from biopsybench.evolution import trees
from biopsybench.evolution.island import Island, migrate
from biopsybench.evolution.outcome import Outcome
from biopsybench.evolution.primitives import PRIMITIVES, primitive_set
from biopsybench.evolution.rows import Rows

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def cases(rows=300):
    """Return values with zeros, negatives and repeated rows."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=rows), rng.lognormal(size=rows), rng.integers(-1, 3, rows)])
    X[-40:] = X[:40]
    return X.round(2), (X[:, 0] + X[:, 2] + rng.logistic(size=rows) > 0.5).astype(int)


def island(settings, X, outcome, population=200, until=0, seed=1):
    made = Island(Rows(X, outcome), settings, population, seed, np.zeros(1, np.int64))
    made.evolve(until)
    return made


def deap_value(tree, X):
    return np.broadcast_to(gp.compile(tree, primitive_set(X.shape[1]))(*X.T), len(X))


def deap_terms(tree, X):
    """Return the standardised summands, or None where one of them is all but constant."""
    terms = np.array([deap_value(gp.PrimitiveTree(tree[place]), X) for place in trees.summands(tree)]).T
    if (terms.std(axis=0) <= 1e-3 * np.abs(terms.mean(axis=0))).any():
        return None
    return (terms - terms.mean(axis=0)) / terms.std(axis=0)


def squared_error_costs(made, X, y):
    """Return the kernel's and DEAP's share of unexplained variance, for every program."""
    null_loss = Outcome.binary(y).null_loss
    for tree, cost in made.population():
        value = deap_value(tree, X)
        constant = value.std() <= 1e-5 * abs(value.mean())
        yield tree, cost / null_loss, 1.0 if constant else 1 - np.corrcoef(value, y)[0, 1] ** 2


@pytest.mark.parametrize("rows", [70, 2500])
def test_every_function_agrees_with_deap_on_every_kind_of_operand(rows):
    X, y = cases(rows)
    settings = GPClassifier.paper(initial_depth=1, max_length=4)
    results = list(squared_error_costs(island(settings, X, Outcome.binary(y), 1000), X, y))
    assert {tree[0].name for tree, _, _ in results} == set(PRIMITIVES)
    # exp(log(x)) and the like give x back only to float32's precision, so equal values can compare either way.
    plain = [(kernel, deap) for tree, kernel, deap in results if tree.height == 1]
    np.testing.assert_allclose(*zip(*plain, strict=True), atol=1e-4)


@pytest.mark.parametrize(("max_length", "until", "rows"), [(50, 0, 300), (50, 30, 1100), (None, 30, 300)])
def test_whole_programs_agree_with_deap(max_length, until, rows):
    X, y = cases(rows)
    made = island(GPClassifier.paper(max_length=max_length), X, Outcome.binary(y), until=until)
    errors = np.array([abs(kernel - deap) for _, kernel, deap in squared_error_costs(made, X, y)])
    # A few random programs magnify rounding, through a comparison or a division, or overflow float32.
    assert np.mean(errors < 1e-3) > 0.9
    assert np.nanmedian(errors) < 1e-5


@pytest.mark.parametrize(("span", "places"), [(2**20, 512), (2**20, 3), (1056, 512), (64, 3)])
def test_kept_subtrees_and_spans_of_rows_change_no_cost(monkeypatch, span, places):
    """An island of one only copies its program, so it computes it whole, with nothing kept."""
    X, y = cases(2500)
    settings, outcome = GPClassifier.paper(max_length=50), Outcome.binary(y)
    with monkeypatch.context() as patch:
        patch.setattr("biopsybench.evolution.island._SPAN", span)
        patch.setattr("biopsybench.evolution.island._MOST_KEPT", places)
        made = island(settings, X, outcome, until=30)
    assert made._arrays["kept"].any()
    for program, cost in zip(made._arrays["parents"][:40], made._arrays["parent_costs"], strict=False):
        alone = island(settings, X, outcome, population=1)
        alone._arrays["parents"][0] = program
        alone.evolve(1)
        assert alone._arrays["parent_costs"][0] == cost


def test_the_float64_evaluator_is_deaps_interpreter():
    X, y = cases()
    for tree, _ in island(GPClassifier.paper(), X, Outcome.binary(y)).population():
        np.testing.assert_array_equal(trees.evaluate(tree, X), deap_value(tree, X))


def fitted_programs(outcome, X, leeway=np.inf, until=3, **settings):
    """Unless `leeway` is given, every program is fitted exactly."""
    with mock.patch("biopsybench.evolution.island._LEEWAY", leeway):
        made = island(GPClassifier(parsimony=0, ridge=2, no_clones=False, **settings), X, outcome, 80, until)
    programs = [(deap_terms(tree, X), cost) for tree, cost in made.population() if np.isfinite(cost)]
    programs = [(terms, cost) for terms, cost in programs if terms is not None]
    assert len(programs) > 30
    assert max(terms.shape[1] for terms, _ in programs) >= 3
    return programs


def test_the_likelihood_is_that_of_ridge_logistic_regression_on_the_terms():
    X, y = cases()
    for terms, cost in fitted_programs(Outcome.binary(y), X):
        fit = LogisticRegression(C=0.5, tol=1e-8).fit(terms, y)
        expected = log_loss(y, fit.predict_proba(terms), normalize=False) + (fit.coef_**2).sum()
        assert cost == pytest.approx(expected, abs=0.2)
        assert Outcome.binary(y).fit(terms.T, 2)[2] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("censored", [False, True])
def test_estimates_rank_the_programs_that_are_too_far_behind_to_be_fitted(censored):
    X, y = cases(1000)
    time = np.random.default_rng(1).exponential(np.exp(-X[:, 0]))
    outcome = Outcome.censored(time, y) if censored else Outcome.binary(y)
    programs = fitted_programs(outcome, X, leeway=16.0, until=20)
    costs, exact = np.transpose([(cost, outcome.fit(terms.T, 2)[2]) for terms, cost in programs])
    contending = exact < exact.min() + 1
    np.testing.assert_allclose(costs[contending], exact[contending], atol=0.2)
    assert np.abs(costs - exact).max() > 1
    assert spearmanr(costs, exact).statistic > 0.95


def test_the_partial_auc_is_at_the_high_sensitivity_end():
    X, y = cases(1000)
    outcome, errors = Outcome.binary(y), []
    for terms, cost in fitted_programs(outcome, X, fitness="partial_auc"):
        score = LogisticRegression(C=0.5).fit(terms, y).decision_function(terms)
        mcclish = roc_auc_score(1 - y, -score, max_fpr=0.1)
        errors.append(abs(1 - cost / outcome.null_loss - (0.05 + 0.95 * (2 * mcclish - 1))))
    # The kernel bins the scores.
    assert np.median(errors) < 0.005


def test_the_hazard_loss_is_that_of_poisson_regression_on_the_baseline():
    X, _ = cases()
    rng = np.random.default_rng(1)
    time, event = rng.exponential(np.exp(-X[:, 0])), rng.random(len(X)) < 0.7
    event[time.argmin()] = True
    outcome = Outcome.censored(time, event)
    weights, errors = outcome.exposure, []
    for terms, cost in fitted_programs(outcome, X):
        centred = terms - np.average(terms, axis=0, weights=weights)
        scaled = centred / np.sqrt(np.average(centred**2, axis=0, weights=weights))
        fit = PoissonRegressor(alpha=2 / weights.sum(), solver="newton-cholesky").fit(scaled, event / weights, weights)
        score = scaled @ fit.coef_ + fit.intercept_
        errors.append(cost - (weights @ np.exp(score) - event @ score + (fit.coef_**2).sum()))
    assert np.mean(np.abs(errors) < 0.1) > 0.95


def test_the_exposure_is_nelson_and_aalens_cumulative_hazard():
    outcome = Outcome.censored(np.array([4, 2, 6, 4, 8]), np.array([1, 1, 0, 0, 1]))
    np.testing.assert_allclose(outcome.exposure, [0.45, 0.2, 0.45, 0.45, 1.45])


@pytest.mark.parametrize(
    "settings",
    [
        GPClassifier.paper(max_length=50),
        GPClassifier.paper(max_length=6),
        GPClassifier.paper(max_length=1),
        GPClassifier.paper(max_depth=6),
        GPClassifier.paper(generations=150, max_depth=17, initial_depth=8, guided_mutation=True),
        GPClassifier(generations=150, max_length=25, parsimony=0, max_depth=4),
        GPClassifier(generations=150, max_length=None, parsimony=0),
    ],
)
def test_limits_hold_in_every_generation(settings):
    X, y = cases(64)
    made = island(settings, X, Outcome.binary(y), 20)
    least = min(settings.initial_depth, (settings.max_length or 99) - 1)
    assert min(tree.height for tree, _ in made.population()) >= least
    for until in range(0, settings.generations, settings.generations // 25):
        made.evolve(until)
        for tree, cost in made.population():
            assert tree.searchSubtree(0) == slice(0, len(tree))
            weights = len(trees.summands(tree)) - 1 if settings.max_terms > 1 else 0
            assert len(tree) + 2 * weights <= (settings.max_length or np.inf)
            assert tree.height + (weights > 0) <= settings.max_depth
            assert not np.isnan(cost)
    # The best may be fitted again from other weights, which stops within a twentieth of a nat of the same loss.
    assert np.diff(made.history[:, 0]).max() <= 0.05 * (settings.max_terms > 1)


def test_the_diversity_is_the_share_of_distinct_programs():
    X, y = cases()
    made = island(GPClassifier.paper(max_length=9), X, Outcome.binary(y), until=20)
    programs = [str(tree) for tree, _ in made.population()]
    assert made.history[-1, 2] == pytest.approx(len(set(programs)) / 200, abs=0.04)
    assert made.history[-1, 1] == np.mean([len(tree) for tree, _ in made.population()])


def test_migration_copies_the_best_over_the_next_islands_worst():
    X, y = cases()
    ring = [island(GPClassifier.paper(max_length=30), X, Outcome.binary(y), 40, 3, seed) for seed in range(3)]

    def costs(each):
        return sorted(cost for _, cost in each.population())

    before = [costs(each) for each in ring]
    best = str(min(ring[0].population(), key=lambda program: program[1])[0])
    migrate(ring, 5)
    for place, each in enumerate(ring):
        assert costs(each) == sorted(before[place][:-5] + before[place - 1][:5])
    assert best in [str(tree) for tree, _ in ring[1].population()]

    source = [str(tree) for tree, _ in ring[0].population()]
    ring[1].evolve(20)
    assert [str(tree) for tree, _ in ring[0].population()] == source
