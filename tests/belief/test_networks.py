import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.naive_bayes import CategoricalNB

from benchmarks.belief import pgmpy_beliefs, random_cases
from biopsybench.belief import editing, sources
from biopsybench.belief.bif import to_bif
from biopsybench.belief.files import checked_network, read_network, shipped_network, to_json
from biopsybench.belief.reading import read, read_many
from biopsybench.belief.spreadsheet import read_series
from biopsybench.errors import InputError
from biopsybench.models.belief_network import BeliefNetworkClassifier, network_from
from biopsybench.tables.examples import example_path, load_example
from biopsybench.tables.reading import read_table

HAMILTON = shipped_network()
LEARNED = [("wisconsin", "wisconsin_graded"), ("birads", "mammographic")]


@pytest.fixture(scope="module")
def tree(mammographic):
    return network_from(mammographic, "tree")


def edited(network, name, place=1, **columns):
    clue = network.by_name[name]
    table = editing.matrix_table(network, clue).assign(**columns)
    return editing.with_clue(network, clue, table, place, label=clue.title)


@pytest.mark.parametrize(("name", "example"), LEARNED)
def test_the_learned_networks_are_the_counts_of_the_bundled_data(name, example):
    shipped = shipped_network(name)
    counted = sources.from_series(read_series(read_table(example_path(example)), shipped), "naive", learn_prior=True)
    assert not shipped.teaching
    assert counted.prior.malignant == pytest.approx(shipped.prior.malignant, abs=1e-4)
    for ours, theirs in zip(counted.clues, shipped.clues, strict=True):
        assert ours.source in theirs.source
        np.testing.assert_allclose(ours.table, theirs.table, atol=2e-6)


@pytest.mark.parametrize(("name", "example"), LEARNED)
def test_on_held_out_cases_each_band_holds_the_share_of_cancers_that_it_names(name, example):
    network = shipped_network(name)
    series = read_series(read_table(example_path(example)), network)
    assert series.relearned
    rates = series.results["biopsy"].eq("malignant").groupby(series.results["band"], observed=True).mean()
    assert [network.bands[place].label for place in network.band_places(rates.to_numpy())] == list(rates.index)


def test_a_clue_given_four_times_counts_about_once():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    X = pd.DataFrame(dict.fromkeys("abcd", np.where(y ^ (rng.random(2000) < 0.2), "present", "absent")))
    present = (X["a"] == "present").to_numpy()
    risks = BeliefNetworkClassifier().fit(X, y).predict_proba(X)[:, 1]
    assert risks[present] == pytest.approx(y[present].mean(), abs=0.015)
    assert BeliefNetworkClassifier(temper=False).fit(X, y).predict_proba(X)[present, 1].min() > 0.99


@pytest.mark.parametrize(("example", "least"), [("wisconsin_graded", 0.985), ("mammographic", 0.85)])
def test_held_out_auc(example, least):
    data = load_example(example)
    folds = StratifiedGroupKFold(10, shuffle=True, random_state=0).split(
        data.inputs, data.target, data.cases["patient"]
    )
    risk = cross_val_predict(BeliefNetworkClassifier(), data.inputs, data.target, cv=folds, method="predict_proba")
    assert roc_auc_score(data.target, risk[:, 1]) >= least


def test_the_naive_network_agrees_with_scikit_learn(mammographic):
    X, y = mammographic.inputs[["shape", "margin", "density"]], mammographic.target
    codes = X.apply(lambda column: column.cat.codes)
    expected = CategoricalNB(alpha=1).fit(codes, y).predict_proba(codes)
    np.testing.assert_allclose(BeliefNetworkClassifier(temper=False).fit(X, y).predict_proba(X), expected)


def test_a_tree_links_the_clues_that_copy_each_other():
    rng = np.random.default_rng(0)
    y, a, c = rng.integers(2, size=(3, 400))
    X = pd.DataFrame({"a": a, "c": c, "like a": a ^ (rng.random(400) < 0.1), "like c": c ^ (rng.random(400) < 0.1)})
    clues = BeliefNetworkClassifier("tree").fit(X.astype(str), y).network_["clues"]
    links = {frozenset([clue["name"], clue["parent"]]) for clue in clues}
    assert {frozenset(["a", "like a"]), frozenset(["c", "like c"])} <= links


@pytest.mark.parametrize("linked", [False, True])
def test_beliefs_agree_with_pgmpy(linked, tree):
    network = tree if linked else HAMILTON
    assert any(clue.parent for clue in network.clues) == linked
    cases = [
        {name: answer for place, (name, answer) in enumerate(case.items()) if (number >> place) % 2}
        for number, case in enumerate(random_cases(network, 32, unsure=0.4))
    ]
    np.testing.assert_allclose(read_many(network, cases).malignant, pgmpy_beliefs(network, cases), atol=1e-12)


def test_files_keep_every_name(tree):
    awkward = {"name": "probability (é), table", "outcomes": ["a/b", "a b", "1 {x};", "核"], "benign": [0.25] * 4}
    odd = checked_network({"name": 'network "x"', "clues": [awkward | {"malignant": [1e-7, 0.2, 0.3, 0.4999999]}]})
    for network in [HAMILTON, tree, odd]:
        assert read_network(to_bif(network), "n.bif") == network
        assert read_network(to_json(network.model_dump(mode="json")), "n.json") == network
    assert b"Teaching_example" in to_bif(HAMILTON)


def test_a_bif_file_from_another_tool():
    text = b"""network other {\r\n}
variable Class {\n  type discrete [ 2 ] { Malignant, Benign };\n}
variable Sign {\n  type discrete [ 2 ] { absent, present };\n}
probability ( Class ) {\n  table 0.2, 0.8;\n}
probability ( Sign | Class ) {\n  (Benign) 0.9, 0.1;\n  (Malignant) 0.3, 0.7;\n}\n"""
    assert read(read_network(text, "other.bif"), {"Sign": "present"}).malignant == pytest.approx(0.14 / 0.22)
    with pytest.raises(InputError, match="BIF"):
        read_network(text[:150], "cut.bif")


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"benign": [0.5, 0.3, 0.1]}, "benign probabilities of cellularity sum to 0.9"),
        ({"malignant": [1.1, -0.1, 0]}, "malignant probabilities of cellularity include a negative"),
        ({"malignant": [0.5, 0.5]}, "cellularity are 2 numbers"),
        ({"benign_code": "scant"}, "benign code of cellularity"),
        ({"outcomes": ["low", "Low", "high"]}, "outcome of cellularity is called 'low'"),
        ({"parent": "age"}, "cellularity depends on 'age'"),
        ({"beningn": [1]}, "cellularity › beningn"),
    ],
)
def test_a_bad_network_is_refused_by_name(fault, named, reference):
    given = json.loads((reference / "belief_network.json").read_text())
    given["clues"][1] |= fault
    with pytest.raises(InputError, match=named):
        read_network(to_json(given), "n.json")


def test_a_network_is_a_teaching_example_until_every_matrix_is_the_labs():
    network = edited(HAMILTON, "nucleoli", Order=[3, 2, 1], Outcome=["nil", "one", "many"])
    assert (network.clues[0].outcomes, network.clues[0].benign) == (("many", "one", "nil"), (0.03, 0.09, 0.88))
    assert all(clue.illustrative for clue in network.clues)
    for clue in HAMILTON.clues:
        assert network.teaching
        network = edited(network, clue.name, **{"If benign": 1 / len(clue.outcomes)})
    assert not read_network(to_json(network.model_dump(mode="json")), "n.json").teaching


def test_applying_an_untouched_clue_changes_nothing():
    assert edited(HAMILTON, "bare_nuclei") == HAMILTON


def test_a_clinical_clue_tells_nothing_until_it_is_given_numbers():
    age = editing.NEW_CLUES[0]
    network = editing.with_clue(HAMILTON, age, editing.matrix_table(HAMILTON, age), 11, label="Age")
    assert read(network, {"Age": 72}).malignant == 0.5
    network = edited(network, "Age", **{"If malignant": [0.05, 0.15, 0.3, 0.5]})
    assert read(network, {"Age": 72}).malignant == pytest.approx(2 / 3)


def test_bands_and_prior_can_be_edited():
    table = pd.DataFrame([("Refer", 100, True), ("Clear", 5, None), (None, None, None)])
    network = editing.with_bands(HAMILTON, table.set_axis(editing.bands_table(HAMILTON).columns, axis=1))
    assert [read(editing.with_prior(network, prior), {}).band.label for prior in (0.04, 0.05)] == ["Clear", "Refer"]
    assert editing.with_bands(HAMILTON, editing.bands_table(HAMILTON)) == HAMILTON
