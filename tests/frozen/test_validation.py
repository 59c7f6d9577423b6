import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from biopsybench.errors import InputError
from biopsybench.frozen.files import write_model
from biopsybench.frozen.format import from_bytes
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.held_out import merit
from biopsybench.frozen.recalibration import recalibrate
from biopsybench.frozen.validation import prepare, validate, validation_of
from biopsybench.store import frozen_models as stored
from biopsybench.store.access import NotFound
from biopsybench.store.store import Store
from biopsybench.tables.examples import load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
from tests.frozen.models import dataset_of, example_model, study_of


def site(seed, cases=400, older=0, intercept=0.0, slope=1.0):
    rng = np.random.default_rng(seed)
    age, shape = rng.normal(55 + older, 10, cases).round(1), rng.choice(["oval", "irregular"], cases)
    ill = rng.random(cases) < expit(intercept + slope * (0.1 * (age - 55) + 2 * (shape == "irregular") - 1))
    outcome = np.where(ill, "malignant", "benign")
    return pd.DataFrame({"patient": [f"P{n}" for n in range(cases)], "age": age, "shape": shape, "diagnosis": outcome})


@pytest.fixture(scope="module")
def training():
    return dataset_of(site(0), "home.csv")


@pytest.fixture(scope="module")
def model(training):
    return freeze(study_of(training, "logistic"), "logistic")


def test_a_validation_is_a_study_at_the_frozen_threshold(model, training):
    new = dataset_of(site(1, older=8))
    result, scores = validate(model, prepare(model.card, new, earlier=[training])), model.scores(new.inputs)
    assert merit(result, "logistic").value == pytest.approx(roc_auc_score(new.target, scores))
    assert result.comparison().decisions(result.rule)["tp"][0] == (scores[new.positive] >= model.card.threshold).sum()

    validation = validation_of(result)
    age, shape = validation.shifts
    before, after = training.inputs["age"], new.inputs["age"]
    assert age.difference == pytest.approx(
        (after.mean() - before.mean()) / np.sqrt((after.var() + before.var()) / 2), 0.01
    )
    assert age.is_notable and not shape.is_notable
    assert validation.overlap.unchecked == ()


def test_only_identifier_and_inputs_together_are_overlap(model, training):
    old, fresh = site(0), site(1).assign(age=lambda table: table["age"] + 0.05)
    renamed = old[10:20].assign(patient=lambda table: "Q" + table["patient"])
    second_lesion = fresh[:1]
    new = dataset_of(pd.concat([old[:3], second_lesion, renamed, fresh[30:]]))
    prepared = prepare(model.card, new, earlier=[training])
    assert (prepared.overlap.rows, prepared.overlap.left_out) == ((1, 2, 3), 4)
    assert validate(model, prepared).predictions["row"].min() == 5
    assert "could not be checked" in prepare(model.card, new).overlap.sentences()[0]
    for same in (training, dataset_of(old[::-1])):
        with pytest.raises(InputError, match="cannot validate"):
            prepare(model.card, same, earlier=[training])


@pytest.mark.parametrize("slope", [False, True])
def test_recalibration_matches_statsmodels_and_keeps_the_decisions(model, slope):
    from statsmodels.genmod import families, generalized_linear_model

    new = dataset_of(site(2, intercept=-1, slope=0.6))
    before = model.scores(new.inputs)
    adjusted = from_bytes(write_model(recalibrate(model, validate(model, prepare(model.card, new)), slope)))
    design = np.column_stack([np.ones(len(before)), logit(before)])[:, : 1 + slope]
    offset = None if slope else logit(before)
    expected = generalized_linear_model.GLM(new.target, design, families.Binomial(), offset=offset).fit().fittedvalues
    after = adjusted.scores(new.inputs)
    np.testing.assert_allclose(after, expected, atol=1e-5)
    np.testing.assert_array_equal(after >= adjusted.card.threshold, before >= model.card.threshold)
    assert (model.card.version, adjusted.card.version) == (1, 2)
    with pytest.raises(InputError, match="these very cases"):
        prepare(adjusted.card, new)


def test_too_few_cases_do_not_recalibrate(model):
    with pytest.raises(InputError, match="at least 20"):
        recalibrate(model, validate(model, prepare(model.card, dataset_of(site(3, cases=30)))))


def test_rotterdam_validates_on_gbsg_and_recalibrates_to_its_survival():
    from sksurv.metrics import concordance_index_censored
    from sksurv.nonparametric import kaplan_meier_estimator

    model, gbsg = example_model("rotterdam_harmonised", "cox"), load_example("gbsg_harmonised")
    prepared = prepare(model.card, gbsg, earlier=[load_example("rotterdam_harmonised")])
    result, event, years = validate(model, prepared), gbsg.target["event"], gbsg.target["time"]
    expected = concordance_index_censored(event, years, model.scores(prepared.inputs))[0]
    assert merit(result, "cox").value == pytest.approx(expected, abs=1e-6)
    assert 0.63 < expected < 0.69

    adjusted = recalibrate(model, result)
    times, free = kaplan_meier_estimator(event, years)
    assert 1 - adjusted.risks(prepared.inputs).mean() == pytest.approx(free[times <= 5][-1], abs=0.03)
    assert not np.allclose(adjusted.risks(prepared.inputs), model.risks(prepared.inputs))
    with pytest.raises(InputError, match="follow-up time"):
        prepare(model.card, load_example("mammographic"))


def test_cbis_ddsm_training_file_validates_on_its_test_file(shared):
    folder = shared / "data" / "outside" / "cbis_ddsm"
    train, test = (
        build_dataset(read_table(folder / f"mass_case_description_{part}_set.csv")) for part in ("train", "test")
    )
    model = freeze(study_of(train, "logistic"), "logistic")
    result = validate(model, prepare(model.card, test, earlier=[train]))
    by_row = roc_auc_score(result.predictions["truth"], result.predictions["score"])
    assert len(result.predictions) == 378
    assert 0.825 <= by_row < 0.845


@pytest.fixture
def lab(tmp_path):
    store = Store(tmp_path)
    yield (
        store.workspace(store.people.local_owner().id),
        store.workspace(store.people.add_account("colleague", "hash").id),
    )
    store.close()


def test_the_log_survives_deleting_the_study_freezing_again_and_trying_another_model(lab, model, training):
    workspace, new = lab[0], dataset_of(site(1))
    workspace.add_dataset(training)

    def try_once(frozen):
        record = stored.keep_model(workspace, frozen, "model")
        study = stored.run_validation(workspace, record, frozen, prepare(frozen.card, new), workspace.add_dataset(new))
        return record, study, validation_of(workspace.result(study)).attempt

    first, study, _ = try_once(model)
    workspace.delete(study)
    again, _, attempt = try_once(from_bytes(write_model(model)))
    assert (again.id, attempt) == (first.id, 2)
    other, _, attempt = try_once(freeze(study_of(training, "c45"), "c45"))
    assert attempt == len(stored.validation_log(workspace, first)) == 3
    workspace.delete(first.id)
    assert (len(stored.validation_log(workspace, other)), stored.count_validations(workspace, other)) == (1, 3)
    assert try_once(model)[2] == 4


def test_neither_a_fresh_upload_nor_a_colleagues_copy_starts_the_count_again(lab, model):
    new, attempts = dataset_of(site(1)), []
    for workspace in (lab[0], *lab):
        record, cases = stored.keep_model(workspace, model, "uploaded"), workspace.add_dataset(new)
        study = stored.run_validation(workspace, record, model, prepare(model.card, new), cases)
        attempts.append(validation_of(workspace.result(study)).attempt)
        workspace.delete(record.id)
        workspace.delete(cases)
    assert attempts == [1, 2, 3]


def test_a_model_that_holds_cases_is_shared_only_with_its_dataset(lab, model, training):
    owner, colleague = lab
    dataset_id = owner.add_dataset(training)
    summary = stored.keep_model(owner, model, "logistic")
    owner.share(summary.id, colleague.person.id)
    assert stored.open_model(colleague, summary).identity == model.identity
    assert stored.source_datasets(colleague, model.card) == {}

    holding = stored.keep_model(owner, freeze(study_of(training, "cbr"), "cbr"), "cbr")
    with pytest.raises(InputError, match="holds cases"):
        owner.share(holding.id, colleague.person.id)
    owner.share(holding.id, colleague.person.id, with_sources=True)
    assert stored.open_model(colleague, holding).holds_cases
    owner.unshare(dataset_id, colleague.person.id)
    with pytest.raises(NotFound):
        stored.open_model(colleague, holding)


def test_an_uploaded_model_that_holds_cases_is_not_shared_without_its_dataset(lab, training):
    owner, colleague = lab
    uploaded = stored.keep_model(owner, freeze(study_of(training, "cbr"), "cbr"), "cbr")
    with pytest.raises(InputError, match="dataset is not here"):
        owner.share(uploaded.id, colleague.person.id, with_sources=True)
