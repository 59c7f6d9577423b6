import json
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from biopsybench.models.registry import model_entry
from biopsybench.paths import DATA

EXAMPLE = DATA / "examples" / "mammographic.csv"


def test_the_files_hold_what_the_reference_promises(run_cli, tmp_path):
    done = run_cli(
        "compare", EXAMPLE, "--models", "logistic,c45", "--folds", 3, "--repeats", 2, "--workers", 1, "--out", tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert "Among lesions sent to biopsy" in done.stdout
    predictions = pd.read_csv(tmp_path / "predictions.csv")
    assert list(predictions)[:8] == ["row", "model", "repeat", "fold", "truth", "score", "threshold", "flagged"]
    assert set(predictions["model"]) == {"logistic", "c45", "radiologist"}
    logistic = predictions[predictions["model"] == "logistic"]
    assert len(logistic) == 2 * 830
    by_repeat = [roc_auc_score(each["truth"], each["score"]) for _, each in logistic.groupby("repeat")]
    auc = pd.read_csv(tmp_path / "metrics.csv").set_index(["model", "metric"]).loc[("logistic", "auc")]
    assert auc["value"] == pytest.approx(sum(by_repeat) / 2)
    assert auc["lower"] < auc["value"] < auc["upper"]
    assert set(pd.read_csv(tmp_path / "birads.csv")["reading"]) == {"cutoff", "within", "at_least", "second_look"}


def test_evolved_models_score_the_same_with_any_number_of_workers(run_cli, tmp_path):
    quick = ["--set", "gp.generations=5", "--set", "dgp.generations=5", "--folds", 2]
    for workers in (1, 2):
        done = run_cli(
            "compare", EXAMPLE, "--models", "gp,dgp", *quick, "--workers", workers, "--out", tmp_path / str(workers)
        )
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "1" / "predictions.csv").read_bytes() == (tmp_path / "2" / "predictions.csv").read_bytes()


def test_leaving_one_site_out_gives_results_per_site(run_cli, tmp_path):
    cases = pd.read_csv(EXAMPLE).assign(site=["North", "South"] * 415)
    cases.to_csv(file := tmp_path / "cases.csv", index=False)
    options = ["--models", "logistic", "--split", "site", "--assessment", "none", "--workers", 1]
    done = run_cli("compare", file, *options, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    scored = pd.read_csv(tmp_path / "predictions.csv")
    assert list(scored["fold"]) == [1, 2] * 415
    areas = [roc_auc_score(each["truth"], each["score"]) for _, each in scored.groupby("fold")]
    assert dict(pd.read_csv(tmp_path / "sites.csv").set_index("site")["auc"]) == pytest.approx(
        {"North": areas[0], "South": areas[1]}
    )
    assert f"South logistic 415 {areas[1]:.3f}" in " ".join(done.stdout.split())


def test_a_failed_model_gives_status_1_and_the_others_are_written(run_cli, tmp_path, monkeypatch):
    monkeypatch.setattr(model_entry("c45").estimator, "fit", lambda self, X, y: 1 / 0)
    done = run_cli("compare", EXAMPLE, "--models", "logistic,c45", "--folds", 2, "--workers", 1, "--out", tmp_path)
    assert done.returncode == 1
    assert "c45 failed: ZeroDivisionError" in done.stderr
    assert set(pd.read_csv(tmp_path / "metrics.csv")["model"]) == {"logistic", "radiologist"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--models", "oracle"], "no diagnosis model 'oracle'"),
        (["--folds", "1"], "--folds cannot be 1"),
        (["--set", "generations=5"], "Write MODEL.NAME=VALUE"),
        (["--models", "logistic", "--set", "gp.generations=5"], "not among the models"),
        (["--split", "site"], "needs a site column"),
        (["--test-from", "2020-01-01"], "Add --split date"),
        (["--split", "holdout", "--folds", "5"], "--folds belongs to cross-validation"),
        (["--test-share", "0.2"], "Add --split holdout"),
    ],
)
def test_a_bad_option_is_named_and_earlier_results_stay(run_cli, tmp_path, options, message):
    (tmp_path / "metrics.csv").write_text("earlier")
    done = run_cli("compare", EXAMPLE, *options, "--out", tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
    assert (tmp_path / "metrics.csv").read_text() == "earlier"


def test_help_loads_no_heavy_library():
    script = (
        "import json, sys; from biopsybench.cli import build_app; build_app(); print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert not {"numpy", "pandas", "pydantic", "sqlalchemy", "streamlit"} & set(loaded)


def test_the_published_file_reaches_the_expected_auc(run_cli, shared, tmp_path):
    file = next((shared / "data" / "outside").rglob("mammographic_masses.data"))
    done = run_cli("compare", file, "--models", "gp,dgp,logistic", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    auc = pd.read_csv(tmp_path / "metrics.csv").query("metric == 'auc' and model != 'radiologist'")
    assert list(auc["n"]) == [961] * 3
    assert auc["value"].between(0.85, 0.88).all()
