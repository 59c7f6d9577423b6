import base64
import gzip
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from biopsybench.errors import InputError
from biopsybench.fitting.encoding import Encoding
from biopsybench.fitting.state import from_plain, to_plain
from biopsybench.frozen import files
from biopsybench.frozen.files import read_model, write_model
from biopsybench.frozen.format import VERSION, from_bytes
from biopsybench.frozen.freezing import freezable, freeze
from biopsybench.frozen.model import checksum
from biopsybench.frozen.novelty import Spread
from biopsybench.models.logistic import LogisticClassifier
from tests.frozen.models import EVERY_MODEL, example_model, small_model, study_of
from tests.models import made_up


def rewritten(change):
    parsed = json.loads(write_model(example_model()))
    change(parsed)
    parsed["checksum"] = checksum({part: parsed[part] for part in ("card", "fit", "probes")})
    return json.dumps(parsed).encode()


@pytest.mark.parametrize(("outcome", "name"), EVERY_MODEL)
def test_every_model_comes_back_from_its_file_the_same(outcome, name):
    model, inputs = small_model(outcome, name), made_up.table(outcome).inputs
    written = write_model(model)
    restored = from_bytes(written)
    np.testing.assert_equal(restored.score_columns(inputs), model.score_columns(inputs))
    assert restored.identity == model.identity
    assert json.loads(written)["holds_training_cases"] == (name in ("cbr", "svm"))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_files_of_every_format_still_give_their_recorded_scores(version):
    lines = gzip.decompress(Path(__file__).with_name(f"version_{version}.jsonl.gz").read_bytes()).splitlines()
    models = {model.card.name: model for model in map(from_bytes, lines)}
    assert {"gp", "logistic", "forest", "cox"} < set(models)
    if version == 1:
        assert not models["belief_network"].estimator.temper


def test_a_file_keeps_the_identity_under_which_a_store_lists_it():
    for line in gzip.decompress(Path(__file__).with_name(f"version_{VERSION}.jsonl.gz").read_bytes()).splitlines():
        assert from_bytes(line).identity == checksum({part: json.loads(line)[part] for part in ("card", "fit")})


def test_the_fit_is_on_all_cases_and_the_threshold_is_from_held_out_scores(mammographic):
    result = study_of(mammographic, "logistic")
    model = freeze(result, "logistic", 0.9)
    refit = LogisticClassifier().fit(mammographic.inputs, mammographic.target)
    np.testing.assert_allclose(model.scores(mammographic.inputs), refit.predict_proba(mammographic.inputs)[:, 1])
    cancers = result.predictions.query("truth == 1").join(mammographic.cases["assessment"], on="row").dropna()["score"]
    assert (cancers >= model.card.threshold).mean() >= 0.9 > (cancers > model.card.threshold).mean()
    assert model.card.data_hash == mammographic.hash
    assert "scikit-learn" in model.card.software


def test_no_probe_is_a_patient():
    from biopsybench.tables.examples import load_example

    probes = np.array(list(json.loads(write_model(example_model("wdbc")))["probes"]["cases"].values()), float).T
    shared = np.isclose(probes[:, None], load_example("wdbc").inputs.to_numpy()).sum(axis=2)
    assert shared.max() <= 3


def test_a_model_that_now_computes_differently_fails_its_own_check(monkeypatch):
    written, risk = write_model(example_model()), LogisticClassifier._risk
    monkeypatch.setattr(LogisticClassifier, "_risk", lambda self, X: risk(self, X) * 0.999)
    with pytest.raises(InputError, match="failed its own check"):
        from_bytes(written)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a biopsybench model"),
        (lambda: pickle.dumps({"format": "biopsybench model"}), "not a biopsybench model"),
        (lambda: write_model(example_model())[:-50], "cut short"),
        (lambda: write_model(example_model()).replace(b'"threshold":0.', b'"threshold":0.0'), "was changed"),
        (lambda: rewritten(lambda file: file.update(version=VERSION + 1)), "Upgrade"),
        (lambda: rewritten(lambda file: file["card"].update(name="no_such_model")), "this version lacks"),
        (lambda: rewritten(lambda file: file["card"].update(held_out=None)), "damaged"),
        (lambda: rewritten(lambda file: file["card"]["held_out"].update(curves=[[], [], []])), "damaged"),
        (lambda: rewritten(lambda file: file["card"]["spread"].update(centre=[0, 1])), "damaged"),
        (lambda: rewritten(lambda file: file["card"]["profiles"][0].update(typical=["old"] * 3)), "damaged"),
        (lambda: rewritten(lambda file: file["card"]["settings"].update(penalty="none at all")), "damaged"),
        (lambda: rewritten(lambda file: file["fit"]["learned"].pop("weights_")), "damaged"),
        (lambda: rewritten(lambda file: file["fit"]["learned"].update(intercept_=3.0)), "failed its own check"),
        (lambda: rewritten(lambda file: file["probes"]["answers"].update(score=[])), "failed its own check"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        from_bytes(make())


def test_a_model_of_pixels_is_not_frozen():
    result = study_of(made_up.pictures(True), "single_stage", folds=2)
    assert result.trained and not freezable(result)
    with pytest.raises(InputError, match="reads the images"):
        freeze(result, "single_stage")


def test_a_file_that_asks_for_too_much_memory_is_refused_from_outside(monkeypatch):
    def spread_out(file):
        # Under a megabyte of numbers, which broadcast to 860 MB.
        scaling = [np.zeros((1500, 1, 1, 1)), np.ones((1, 200, 1, 1))]
        file["fit"]["learned"]["scaling_"] = to_plain(scaling)

    monkeypatch.setattr(files, "MAX_MEMORY", 500 * 10**6)
    with pytest.raises(InputError, match="more memory"):
        read_model(rewritten(spread_out))


def test_a_refusal_comes_back_from_the_trial_with_its_cause():
    with pytest.raises(InputError, match="cut short"):
        read_model(write_model(example_model())[:-50])


def test_an_endless_file_is_not_read_to_its_end(monkeypatch):
    monkeypatch.setattr(files, "MAX_MB", 1)
    with pytest.raises(InputError, match="larger than"):
        read_model(Path("/dev/zero"))


def test_an_archive_does_not_pass_for_an_array():
    np.savez_compressed(archive := io.BytesIO(), roots=np.zeros(9))
    with pytest.raises(ValueError, match="magic"):
        from_plain({"$array": base64.b64encode(archive.getvalue()).decode()})


def test_no_file_is_written_that_could_not_be_read(monkeypatch):
    monkeypatch.setattr(files, "MAX_MB", 0.001)
    with pytest.raises(InputError, match="larger than"):
        write_model(example_model())


@pytest.mark.parametrize(("usual", "hers"), [(["oval", "round"], "star"), (["oval", "round"], None), ([0.0, 0.0], 1.0)])
def test_the_covariances_do_not_give_away_a_woman_with_a_value_of_her_own(usual, hers):
    def spread(finding):
        inputs = pd.DataFrame({"age": np.arange(30.0, 131), "sign": [finding, *usual * 49, usual[0], usual[0]]})
        return np.array(Spread.learn(Encoding.learn(inputs), inputs).covariance)[0]

    # What goes with age is as if she had the commonest value.
    np.testing.assert_allclose(np.trim_zeros(spread(hers)), np.trim_zeros(spread(usual[0])))
