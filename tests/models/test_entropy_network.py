from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.linalg import null_space

from biopsybench.models.entropy_network import EntropyNetworkClassifier
from biopsybench.models.maximum_entropy import maximum_entropy
from biopsybench.tables.examples import load_example
from tests.models.made_up import SHAPES, table


def margins(cells):
    pairs = combinations(range(cells.ndim), cells.ndim - 2)
    return np.concatenate([cells.sum(axis=others).ravel() for others in pairs])


@given(arrays(float, array_shapes(min_dims=2, max_dims=5, max_side=4), elements=st.sampled_from([0, 0, 1, 3, 500])))
def test_the_constraints_are_met_however_sparse_the_table(counts):
    counts.flat[0] += 1
    np.testing.assert_allclose(margins(maximum_entropy(counts[None])[0]), margins(counts / counts.sum()), atol=1e-6)


def test_the_papers_projected_gradient_ascent_reaches_the_same_distribution():
    counts = np.random.default_rng(0).integers(5, 40, (3, 2, 2)).astype(float)
    basis = null_space(np.array([margins(cell.reshape(counts.shape)) for cell in np.eye(counts.size)]).T)
    p = counts.ravel() / counts.sum()
    for _ in range(2000):
        p = p + 0.01 * basis @ basis.T @ -(np.log(p) + 1)
    np.testing.assert_allclose(maximum_entropy(counts[None]).ravel(), p, atol=1e-7)


def test_the_rotterdam_fit_meets_the_means_of_its_training_data():
    nodes = load_example("rotterdam_nodes")
    model = EntropyNetworkClassifier().fit(nodes.inputs, nodes.target)
    observed = np.zeros(model.distribution_.shape)
    bands = model._banded(model.encoding_.codes(nodes.inputs), model.factors_)
    np.add.at(observed, (*bands.values(), nodes.target), 1 / len(nodes.target))
    np.testing.assert_allclose(margins(model.distribution_), margins(observed), atol=1e-6)
    assert "tumour size" in model.fold_notes()["inputs"]


def test_the_search_finds_the_factors_that_matter_and_tables_them():
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame(rng.integers(0, 2, (2000, 5)), columns=list("abcde"))
    outcome = rng.random(2000) < 0.1 + 0.5 * inputs["b"] + 0.3 * inputs["d"]
    model = EntropyNetworkClassifier(max_factors=2).fit(inputs, outcome)
    trials = model.search_table()
    assert (trials["factors"][0], len(trials)) == (["b", "d"], 5 + 10)
    alone = trials[trials["factors"].map("".join) == "b"].iloc[0]
    assert alone["found"] == (outcome & (inputs["b"] == 1)).sum()
    assert alone["cleared"] == (~outcome & (inputs["b"] == 0)).sum()
    # A missing factor is summed over.
    unknown = model.predict_proba(inputs[:1].assign(b=1, d=np.nan))[0, 1]
    assert unknown == pytest.approx(outcome[inputs["b"] == 1].mean(), abs=1e-3)


def test_the_table_of_risks_names_its_bands_and_is_what_the_model_predicts():
    inputs = table().inputs[["size", "shape"]]
    model = EntropyNetworkClassifier(bands=2).fit(inputs, table().target)
    risks, median = model.risk_table(), inputs["size"].quantile(0.5, "lower")
    assert risks["share"].sum() == pytest.approx(1)
    for band, size in ((f"up to {median:g}", median), (f"over {median:g}", median + 0.1)):
        for shape in SHAPES:
            case = pd.DataFrame({"size": [size], "shape": [shape]})
            assert risks.loc[(band, shape), "risk"] == model.predict_proba(case)[0, 1]
