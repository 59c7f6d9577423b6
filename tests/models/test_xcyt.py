import numpy as np
import pytest
from scipy.stats import norm

from biopsybench.errors import Cancelled, InputError
from biopsybench.models.msmt import ENTRY, MultisurfaceClassifier
from biopsybench.models.parzen import parzen_densities
from biopsybench.models.planes import robust_plane, search_inputs
from biopsybench.tables.examples import load_example

PUBLISHED_INPUTS = ["worst area", "worst smoothness", "mean texture"]


@pytest.fixture(scope="module")
def wdbc():
    return load_example("wdbc")


def test_the_plane_on_the_published_inputs_is_that_of_the_primal_program(wdbc):
    model = MultisurfaceClassifier(search="none").fit(wdbc.inputs[PUBLISHED_INPUTS], wdbc.target)
    np.testing.assert_allclose(model.coefficients()[PUBLISHED_INPUTS], [0.0111757, 68.3729, 0.232218], rtol=1e-5)
    assert model.planes_[0]["gamma"] == pytest.approx(22.7545, abs=1e-4)
    assert model.planes_[0]["violation"] == pytest.approx(0.181641, abs=1e-6)
    assert ((model.locate(wdbc.inputs)[1] > 0) == wdbc.target).sum() == 555


def test_the_violation_is_the_planes_own_when_rows_repeat():
    rng = np.random.default_rng(0)
    matrix = rng.integers(0, 3, (200, 2)).astype(float)
    positive = (matrix.sum(axis=1) + rng.normal(size=200) > 2.5).astype(int)
    plane = robust_plane(matrix, positive)
    distance = matrix @ plane.weights - plane.gamma
    shortfall = (1 - distance[positive == 1]).clip(0).mean() + (1 + distance[positive == 0]).clip(0).mean()
    assert plane.violation == pytest.approx(shortfall)


def test_only_the_exhaustive_search_finds_a_pair_that_is_useless_apart():
    def violation(subset):
        return 0.1 if {1, 2} <= set(subset) else 1.0 if 0 in subset else 2.0

    assert search_inputs(violation, inputs=4, most=3, cases=100, exhaustive=False) == (0,)
    assert search_inputs(violation, inputs=4, most=3, cases=100, exhaustive=True) == (1, 2)


def test_further_planes_cut_out_a_band_that_one_cannot():
    inputs = np.random.default_rng(0).uniform(-1, 1, (1200, 2))
    band = (inputs.sum(axis=1) > 0) & (inputs.sum(axis=1) < 0.8)
    one, tree = (
        MultisurfaceClassifier(planes=planes).fit(inputs[:600], band[:600]).score(inputs[600:], band[600:])
        for planes in (1, 5)
    )
    assert one < 0.85 < 0.95 < tree


def test_the_exhaustive_search_states_its_cost_and_refuses_past_its_limit(wdbc):
    assert "31,930" in ENTRY.cost(wdbc, {"search": "exhaustive"})
    assert ENTRY.cost(wdbc, {}) is None
    with pytest.raises(InputError, match="forward search"):
        MultisurfaceClassifier(search="exhaustive", max_inputs=6).fit(wdbc.inputs, wdbc.target)


def test_a_search_can_be_cancelled(wdbc):
    def stop(progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        MultisurfaceClassifier(search="exhaustive").fit(wdbc.inputs, wdbc.target, monitor=stop)


def test_parzen_risk_approaches_the_true_posterior():
    rng = np.random.default_rng(0)
    positive = rng.random(50_000) < 0.3
    densities = parzen_densities(rng.normal(2.0 * positive), positive)
    at = np.linspace(-1, 3, 9)
    truth = 0.3 * norm.pdf(at, 2) / (0.3 * norm.pdf(at, 2) + 0.7 * norm.pdf(at))
    np.testing.assert_allclose(densities.risk(at), truth, atol=0.02)
    assert np.trapezoid(np.exp(densities.log_positive), densities.grid) == pytest.approx(positive.mean(), abs=1e-3)


def test_a_case_far_on_the_benign_side_is_benign_despite_a_stray_cancer():
    rng = np.random.default_rng(0)
    scores = np.r_[rng.normal(-5, 1, 200), rng.normal(5, 1, 199), -12]
    densities = parzen_densities(scores, np.arange(400) >= 200)
    assert densities.risk(np.array([-1e6, -12, 1e6])) == pytest.approx([0, 0, 1], abs=0.01)
