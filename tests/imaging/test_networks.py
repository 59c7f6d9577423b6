import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from biopsybench.errors import InputError
from biopsybench.imaging.cells import THREE_BITS, column_pixels
from biopsybench.imaging.examples import example_dataset
from biopsybench.imaging.honesty import by_lesion_type, small_tests, swings, worst_first
from biopsybench.jobs.run import run_study
from biopsybench.models import backpropagation, single_stage, two_stage
from biopsybench.models.backpropagation import MOMENTUM, RATE, descend, forward, initial_weights
from biopsybench.studies.image_variants import suggested_study
from biopsybench.studies.plan import SplitPlan, Study, choose_models


def in_three_folds(dataset):
    study = suggested_study(dataset, variants=True, sweep=False).model_copy(update={"split": SplitPlan(folds=3)})
    result = run_study(dataset, study)
    assert result.failures == {}
    return result


def aucs(result):
    return {model: roc_auc_score(own["truth"], own["score"]) for model, own in result.predictions.groupby("model")}


def shuffled(dataset, seed):
    """Deal the outcomes among the patients afresh."""
    outcomes = dataset.cells["diagnosis"].groupby(dataset.cases["patient"]).first()
    dealt = np.random.default_rng(seed).permutation(outcomes)[dataset.cases["patient"]]
    return replace(dataset, cells=dataset.cells.assign(diagnosis=dealt))


@pytest.fixture(scope="module")
def regions():
    return example_dataset("regions")


@pytest.fixture(scope="module")
def result(regions):
    return in_three_folds(regions)


def test_each_method_finds_the_planted_difference(result):
    found = aucs(result)
    assert set(found) == {"single_stage", "single_stage_pixels", "two_stage", "first_stage_alone", "logistic"}
    assert min(found.values()) > 0.9


@pytest.fixture(scope="module")
def slides():
    return example_dataset("slides")


def test_nuclei_show_the_planted_difference(slides):
    assert min(aucs(in_three_folds(slides)).values()) > 0.9


@pytest.mark.slow
def test_nuclei_with_shuffled_labels_give_chance(slides):
    by_chance = pd.DataFrame(aucs(in_three_folds(shuffled(slides, seed))) for seed in range(5)).mean()
    assert by_chance.to_numpy() == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("shuffles", [2, pytest.param(20, marks=pytest.mark.slow)])
def test_shuffled_labels_give_chance(regions, shuffles):
    by_chance = pd.DataFrame(aucs(in_three_folds(shuffled(regions, seed))) for seed in range(shuffles)).mean()
    # Three standard errors: one cross-validated AUC on 60 patients varies by about 0.09.
    assert by_chance.to_numpy() == pytest.approx(0.5, abs=3 * 0.09 / np.sqrt(shuffles))


def test_the_sweep_has_each_of_tsais_sizes(regions):
    sizes = [choice.settings.get("hidden") for choice in suggested_study(regions, False, True).models]
    assert sizes == [None, None, None, 20, 30, 40, 50, 60, 70, 80]


def test_descent_takes_the_same_steps_as_scikit_learn():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(50, 3))
    positive, start = (matrix[:, 0] * matrix[:, 1] > 0).astype(int), initial_weights(3, 6, rng)
    descent = {"solver": "sgd", "learning_rate_init": RATE, "momentum": MOMENTUM, "nesterovs_momentum": False}
    peer = MLPClassifier((6,), "logistic", alpha=0, batch_size=50, warm_start=True, max_iter=1, **descent)
    with warnings.catch_warnings(action="ignore"):
        peer.fit(matrix, positive)
        peer.coefs_, peer.intercepts_ = [each.copy() for each in start[:2]], [each.copy() for each in start[2:]]
        peer.set_params(max_iter=400, n_iter_no_change=400).fit(matrix, positive)
    ours = forward(descend(start, matrix, positive, 400), matrix)
    assert np.ptp(ours) > 0.5
    np.testing.assert_allclose(ours, peer.predict_proba(matrix)[:, 1], atol=1e-3)


def test_the_shortcut_for_raw_pixels_equals_descent_on_every_pixel(regions):
    X, y = single_stage.ENTRY.inputs(regions), regions.target
    start, trained = (
        single_stage.SingleStageClassifier(4, epochs, raw_pixels=True, random_state=0).fit(X[:12], y[:12])
        for epochs in (0, 60)
    )
    pixels = column_pixels(X, THREE_BITS).reshape(len(X), -1) - start.mean_image_
    scale = np.sqrt(2 / pixels[:12].var(axis=0).sum())
    direct = descend([start.weights_[0] / scale, *start.weights_[1:]], pixels[:12] * scale, y[:12], 60)
    assert np.ptp(trained.predict_proba(X)[:, 1]) > 0.2
    np.testing.assert_allclose(trained.predict_proba(X)[:, 1], forward(direct, pixels * scale), atol=1e-3)


def test_the_second_stage_learns_from_outputs_for_patients_that_the_first_never_saw(regions, monkeypatch):
    trained_on, scored = [], []

    def watch_training(weights, matrix, *rest):
        trained_on.append(matrix)
        return backpropagation.descend(weights, matrix, *rest)

    monkeypatch.setattr(two_stage, "descend", watch_training)
    monkeypatch.setattr(two_stage, "forward", lambda weights, matrix: scored.append(matrix) or forward(weights, matrix))
    patients = regions.cases["patient"].to_numpy()
    two_stage.TwoStageClassifier(epochs=1, random_state=0).fit(
        two_stage.ENTRY.inputs(regions), regions.target, patients
    )
    everything, *inner, second = trained_on
    owner = {patch.tobytes(): patient for patch, patient in zip(everything, patients.repeat(20), strict=True)}
    for learned, held_out in zip(inner, scored, strict=True):
        assert not {owner[patch.tobytes()] for patch in learned} & {owner[patch.tobytes()] for patch in held_out}
    assert (everything.shape[1], second.shape[1], sum(map(len, scored))) == (64, 3, len(everything))


def test_a_table_without_images_is_refused_with_the_remedy(mammographic):
    with pytest.raises(InputError, match="Images page"):
        run_study(mammographic, Study(models=choose_models(["two_stage"])))


@pytest.mark.parametrize(("model", "settings"), [(two_stage, {}), (single_stage, {"raw_pixels": True})])
def test_a_network_of_pixels_refuses_an_input_that_it_would_ignore(regions, model, settings):
    with pytest.raises(InputError, match="cannot use 'BI-RADS'"):
        model.ENTRY.build(settings).fit(model.ENTRY.inputs(regions).assign(**{"BI-RADS": 4}), regions.target)


def test_calcifications_are_reported_apart_from_masses(result):
    table = by_lesion_type(result.comparison(), result.dataset, result.rule).set_index(["model", "group"])
    own = result.predictions.query("model == 'two_stage'").join(result.dataset.cells["lesion type"], on="row")
    for group, cases in own.groupby("lesion type"):
        assert table.loc[("two_stage", group), "auc"] == pytest.approx(roc_auc_score(cases["truth"], cases["score"]))
    assert table.loc["two_stage", "n"].to_dict() == {"all": 72, "mass": 48, "calcification": 24}
    assert table[["sensitivity_lower", "specificity_lower"]].notna().all(axis=None)


def test_the_swing_stands_beside_the_cross_validated_figure(result):
    swing = swings(result.comparison(), result.predictions, result.dataset)["two_stage"]
    assert swing.auc.value == pytest.approx(aucs(result)["two_stage"])
    assert swing.aucs.mean() == pytest.approx(swing.auc.value, abs=0.005)
    assert "better than chance" in swing.verdict and "not shown" not in swing.verdict


def test_a_useless_model_swings_as_mann_and_whitney_say():
    truth = np.arange(20_000) % 2
    areas, accuracies = small_tests(truth, np.random.default_rng(0).random((1, len(truth))))
    assert areas.std() == pytest.approx(np.sqrt(21 / 1200), rel=0.04)
    # The cancers among the ten highest of twenty are hypergeometric, with variance 25/19.
    assert accuracies.std() == pytest.approx(np.sqrt(25 / 19) / 10, rel=0.04)
    assert small_tests(truth, np.ones((1, len(truth))))[1].mean() == pytest.approx(0.5, abs=0.01)


def test_the_worst_mistakes_come_first():
    cases = {"row": [1, 2, 3, 4, 5], "truth": [1, 1, 0, 0, 0], "score": [0.9, 0.2, 0.95, 0.2, 0.1], "model": "a"}
    ranked = worst_first(pd.DataFrame(cases), "a")["ranked_wrongly"]
    assert ranked.index.tolist() == [3, 2, 1, 4, 5]
    assert ranked.tolist() == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 0])
