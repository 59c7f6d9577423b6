"""Every value that pROC and R gave in tests/reference."""

import numpy as np
import pandas as pd
import pytest

from biopsybench import evaluate
from biopsybench.evaluation.comparison import Comparison
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
from tests.conftest import ROOT
from tests.evaluation.made_up import compare, metric

REFERENCE = ROOT / "tests" / "reference"
CUTOFFS = pd.read_csv(REFERENCE / "birads_cutoffs.csv")


def rows_of(name):
    return [pytest.param(row, id=f"{row[1]}-{row[2]}") for row in pd.read_csv(REFERENCE / name).itertuples()]


@pytest.fixture(scope="module")
def result():
    scores = pd.read_csv(REFERENCE / "scores.csv")
    return evaluate(scores["truth"], scores.drop(columns="truth"), bootstrap=10_000)


@pytest.mark.parametrize("expected", rows_of("scores_metrics.csv"))
def test_metric(result, expected):
    found = metric(result.metrics, expected.model, expected.metric)
    assert found["value"] == pytest.approx(expected.value, abs=1e-7)
    assert found["lower"] < found["value"] < found["upper"]
    if not np.isnan(expected.lower):
        # R drew other random numbers, and the draws of a specificity fall on a few separate values.
        slack = {"auc": 1e-9, "partial_auc_90": 0.006, "specificity_at_95": 0.02}[expected.metric]
        assert [found["lower"], found["upper"]] == pytest.approx([expected.lower, expected.upper], abs=slack)


@pytest.mark.parametrize("expected", rows_of("scores_pairs.csv"))
def test_pair(result, expected):
    found = result.pairs.set_index(["model_a", "model_b", "metric"]).loc[expected[1:4]]
    assert list(found[["difference", "lower", "upper", "p_value"]]) == pytest.approx(expected[4:], rel=1e-8)


def assert_cutoffs(comparison):
    found = comparison.birads().query("reading == 'cutoff'").astype({"category": int})
    np.testing.assert_allclose(found[CUTOFFS.columns], CUTOFFS, atol=1e-10)


def test_cutoffs_from_the_counts():
    benign, malignant = (-np.diff(CUTOFFS[each], append=0) for each in ("fp", "tp"))
    category = np.r_[CUTOFFS["category"].repeat(benign), CUTOFFS["category"].repeat(malignant)]
    truth = np.repeat([0, 1], [benign.sum(), malignant.sum()])
    assert_cutoffs(compare(truth, {"a": category}, assessment=category, bootstrap=0))


def test_cutoffs_from_the_published_file(shared):
    dataset = build_dataset(read_table(next(shared.rglob("mammographic_masses.data"))))
    predictions = pd.DataFrame({"row": dataset.cases.index, "model": "a", "repeat": 1, "fold": 1, "score": 0.5})
    comparison = Comparison(predictions, dataset.cases, dataset.schema, bootstrap=0)
    assert_cutoffs(comparison)
    assert comparison.left_out == 961 - 942
