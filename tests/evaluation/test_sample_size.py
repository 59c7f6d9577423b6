import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from biopsybench.errors import InputError
from biopsybench.evaluation.sample_size import binary_sizes, censored_sizes, highest_r2, r2_from_auc


def test_the_published_example_for_a_binary_outcome():
    assert binary_sizes(0.288, 24, 0.174) == (623, 662, 221)
    # With even odds, a perfect model has 1 − 0.5².
    assert highest_r2(0.5) == pytest.approx(0.75)


def test_a_censored_outcome_worked_by_hand():
    sizes = censored_sizes(0.051, 30, rate=0.065, follow_up=2.07, horizon=2)
    # 30 / (−0.1 ln(1 − 0.051 / 0.9)); then the highest R² is 0.5546, which asks for a shrinkage of 0.6478.
    assert sizes[:2] == (5143, 1039)

    def margin(cases):
        return np.exp(-2 * (0.065 - 1.96 * np.sqrt(0.065 / (2.07 * cases)))) - np.exp(-2 * 0.065)

    assert margin(sizes.overall_risk) <= 0.05 < margin(sizes.overall_risk - 1)


@pytest.mark.parametrize(("auc", "prevalence"), [(0.65, 0.5), (0.89, 0.174)])
def test_an_auc_gives_the_r2_of_a_simulated_regression(auc, prevalence):
    from scipy.stats import norm

    rng = np.random.default_rng(0)
    truth = np.arange(200_000) < 200_000 * prevalence
    x = rng.normal(np.sqrt(2) * norm.ppf(auc) * truth)[:, None]
    risks = LogisticRegression().fit(x, truth).predict_proba(x)[:, 1]
    assert roc_auc_score(truth, risks) == pytest.approx(auc, abs=0.004)
    simulated = 1 - np.exp(2 * (log_loss(truth, risks) - log_loss(truth, np.full(len(truth), prevalence))))
    assert r2_from_auc(auc, prevalence) == pytest.approx(simulated, abs=0.004)


@pytest.mark.parametrize("arguments", [(0.7, 10, 0.174), (0, 10, 0.3), (0.2, 0, 0.3), (0.2, 10, 17.4)])
def test_impossible_figures_are_refused(arguments):
    with pytest.raises(InputError):
        binary_sizes(*arguments)
