"""C4.5 and K* against Weka's J48 and KStar, case by case."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from biopsybench.models.registry import model_entry
from tests.reference.weka import TABLES, split

# Weka prints three decimals, and finds K*'s scales only to a hundredth of a case.
AGREEMENT = 1e-3


@pytest.fixture(scope="module")
def weka(reference):
    return pd.read_csv(reference / "weka.csv", index_col="table")


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("scheme", "settings"),
    [
        ("j48", {"preset": "pruned"}),
        ("j48_unpruned_laplace", {}),
        ("j48_hard_pruned", {"prune": True, "confidence": 0.05, "min_leaf": 5}),
    ],
)
def test_c45_gives_the_probabilities_of_j48(weka, table, scheme, settings):
    inputs, outcome, test = split(table)
    risk = model_entry("c45").build(settings).fit(inputs, outcome).predict_proba(test)[:, 1]
    np.testing.assert_allclose(risk, weka.loc[table, scheme], atol=AGREEMENT)


@pytest.mark.parametrize("table", TABLES)
def test_kstar_gives_the_probabilities_of_weka(weka, table):
    inputs, outcome, test = split(table)
    risk = model_entry("cbr").build({}).fit(inputs, outcome).predict_proba(test)[:, 1]
    # After a gap in the new case, Weka raises the product to a power, so its answer depends on the columns' order.
    complete = test.notna().all(axis=1).to_numpy()
    np.testing.assert_allclose(risk[complete], weka.loc[table, "kstar"][complete], atol=AGREEMENT)


@pytest.mark.parametrize(
    ("name", "settings", "auc"),
    [("c45", {"preset": "pruned"}, 0.805), ("c45", {}, 0.837), ("cbr", {}, 0.854), ("logistic", {}, 0.867)],
)
def test_cross_validated_auc_on_the_961_cases_is_that_of_other_tools(shared, name, settings, auc):
    table = pd.read_csv(shared / "data/outside/mammographic/mammographic_masses.data", header=None, na_values="?")
    inputs, outcome = table[[1, 2, 3, 4]].astype({2: "category", 3: "category"}).rename(columns=str), table[5]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    risk = cross_val_predict(model_entry(name).build(settings), inputs, outcome, cv=folds, method="predict_proba")
    assert roc_auc_score(outcome, risk[:, 1]) == pytest.approx(auc, abs=0.008)
