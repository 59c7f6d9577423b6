"""The models that scikit-learn fits predict from arrays of our own, which must give the library's answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from biopsybench.models.ann import NetworkClassifier
from biopsybench.models.boosting import BoostingClassifier
from biopsybench.models.forest import ForestClassifier
from biopsybench.models.logistic import LogisticClassifier
from biopsybench.models.scaling import scaled
from biopsybench.models.svm import SupportVectorClassifier
from biopsybench.tables.examples import load_example


@pytest.fixture(scope="module")
def wdbc():
    return load_example("wdbc")


@pytest.mark.parametrize(
    ("model", "library"),
    [
        (ForestClassifier(trees=20, random_state=0), RandomForestClassifier),
        (BoostingClassifier(trees=20), HistGradientBoostingClassifier),
        (NetworkClassifier(epochs=20, random_state=0), MLPClassifier),
    ],
)
def test_our_arrays_give_the_librarys_probabilities(wdbc, monkeypatch, model, library):
    fits, fit = [], library.fit
    monkeypatch.setattr(library, "fit", lambda self, X, y: fits.append(self) or fit(self, X, y))
    model.fit(wdbc.inputs[::2], wdbc.target[::2])
    matrix = wdbc.inputs.to_numpy()
    seen = scaled(matrix, model.scaling_) if library is MLPClassifier else matrix
    np.testing.assert_allclose(model.predict_proba(wdbc.inputs), fits[0].predict_proba(seen), atol=1e-12)


def test_the_svms_log_odds_are_a_rising_line_in_libsvms_margin(wdbc):
    model = SupportVectorClassifier().fit(wdbc.inputs[::2], wdbc.target[::2])
    design = scaled(wdbc.inputs.to_numpy(), model.scaling_)
    margin = SVC(gamma=1 / (30 * 4)).fit(design[::2], wdbc.target[::2]).decision_function(design)
    negative, positive = model.predict_proba(wdbc.inputs).T
    assert np.corrcoef(margin, np.log(positive / negative))[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("link", [0, 10**6])
def test_damaged_trees_neither_loop_nor_read_outside_their_arrays(wdbc, link):
    model = BoostingClassifier(trees=2).fit(wdbc.inputs, wdbc.target)
    model.trees_["links"][0, 1:] = link
    with pytest.raises((ValueError, IndexError)):
        model.predict_proba(wdbc.inputs)


@pytest.mark.parametrize("copies", [1, 3])
def test_odds_ratios_are_those_of_statsmodels(mammographic, copies):
    patients = np.arange(830).repeat(copies)
    inputs, outcome = mammographic.inputs[["age", "shape"]].iloc[patients], mammographic.target[patients]
    ratios = LogisticClassifier(penalty=1e-6).fit(inputs, outcome, groups=patients).odds_ratios()

    assert ratios["change"].tolist()[:2] == ["age, 10 more", "shape round, against irregular"]
    design = pd.get_dummies(inputs["shape"], dtype=float).drop(columns="irregular")
    design.insert(0, "age", inputs["age"] / 10)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": patients, "use_correction": False}} if copies > 1 else {}
    fit = sm.Logit(outcome, design.assign(intercept=1.0).to_numpy()).fit(disp=False, **errors)
    expected = np.exp(np.column_stack([fit.params, fit.conf_int()]))[:-1]
    np.testing.assert_allclose(ratios[["odds_ratio", "lower", "upper"]], expected, rtol=1e-3)


def test_an_input_that_never_varies_has_no_odds_ratio(mammographic):
    ratios = LogisticClassifier().fit(mammographic.inputs.assign(year=2005.0), mammographic.target).odds_ratios()
    assert "year" not in set(ratios["input"])
