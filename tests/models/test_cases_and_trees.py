import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from biopsybench.models.c45 import C45Classifier
from biopsybench.models.cbr import CaseBasedClassifier


def test_euclidean_reasoning_is_nearest_neighbours_on_ranges():
    rng = np.random.default_rng(0)
    inputs, outcome = rng.normal(size=(150, 3)) * [1, 10, 100], rng.integers(0, 2, 150)
    ours = CaseBasedClassifier("euclidean", neighbours=7).fit(inputs[:100], outcome[:100])
    peer = make_pipeline(MinMaxScaler(), KNeighborsClassifier(7)).fit(inputs[:100], outcome[:100])
    np.testing.assert_allclose(ours.predict_proba(inputs[100:]), peer.predict_proba(inputs[100:]), atol=1e-12)


def test_hamming_counts_differing_inputs_and_lets_ties_vote():
    stored = pd.DataFrame({"age": [30, 52, 70, 80], "shape": ["oval", "round", "oval", "round"]})
    model = CaseBasedClassifier("hamming", neighbours=1).fit(stored, [0, 1, 1, 1])
    # 50 matches 52, within a tenth of the range, so the first three cases each differ in one input.
    assert model.predict_proba(pd.DataFrame({"age": [50], "shape": ["oval"]}))[0, 1] == pytest.approx(2 / 3)


def test_kstar_ignores_units_and_the_order_of_columns(mammographic):
    inputs = mammographic.inputs.mask(np.arange(830 * 4).reshape(830, 4) % 7 == 0)
    other = inputs.assign(age=inputs["age"] * 365).iloc[:, ::-1]
    first, second = (CaseBasedClassifier().fit(X, mammographic.target).predict_proba(X[:50]) for X in (inputs, other))
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_similar_cases_are_the_ones_that_vote(mammographic):
    inputs, outcome = mammographic.inputs, mammographic.target
    model = CaseBasedClassifier().fit(inputs, outcome)
    similar = model.similar_cases(inputs[:1], count=830)
    assert similar.inputs.iloc[0].tolist() == inputs.iloc[0].tolist()
    assert (np.diff(similar.weights) <= 0).all()
    assert similar.weights @ similar.positive == pytest.approx(model.predict_proba(inputs[:1])[0, 1])
    assert (similar.positive == outcome[similar.inputs.index]).all()
    assert 0 not in model.similar_cases(inputs[:1], 830, leave_out=np.arange(830) == 0).inputs.index


def test_the_outline_of_a_small_tree():
    margins = pd.Categorical(["smooth"] * 12 + ["spiculated"] * 12, ["smooth", "spiculated", "obscured"])
    inputs = pd.DataFrame({"margin": margins, "age": [40] * 8 + [70] * 4 + [40] * 8 + [70] * 4})
    model = C45Classifier(laplace=False).fit(inputs, [0] * 8 + [1] * 16)
    assert [tuple(branch) for branch in model.outline()] == [
        (-1, 0, "", "margin", 24, 16),
        (0, 1, "is smooth", "age", 12, 4),
        (0, 1, "is spiculated", "", 12, 12),
        (0, 1, "is obscured", "", 0, 0),
        (1, 2, "≤ 40", "", 8, 0),
        (1, 2, "> 40", "", 4, 4),
    ]
    assert model.paths()[-1] == "margin is smooth, age > 40"
    # A missing margin goes half down each branch; a margin without cases is judged by the node above.
    unusual = pd.DataFrame({"margin": [None, "obscured"], "age": [40, 40]})
    assert model.predict_proba(unusual)[:, 1] == pytest.approx([0.5, 2 / 3])


def test_a_damaged_model_neither_reads_outside_its_cases_nor_loops():
    inputs, outcome = np.arange(12.0)[:, None], [0] * 4 + [1] * 4 + [0] * 4
    reasoner = CaseBasedClassifier("hamming").fit(inputs, outcome)
    reasoner.cases_ = np.zeros((12, 50))
    with pytest.raises(ValueError, match="reshape"):
        reasoner.predict_proba(inputs)
    tree = C45Classifier().fit(inputs.repeat(5, axis=0), np.repeat(outcome, 5))
    tree.branches_[1:3] = -2, 2
    assert np.isfinite(tree.predict_proba(inputs)).all()
