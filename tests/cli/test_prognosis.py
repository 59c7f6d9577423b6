import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored

from biopsybench.prognosis.recurrence_surface import RecurrenceSurface
from biopsybench.tables.examples import example_path

ROTTERDAM = example_path("rotterdam")
QUICK = ["--folds", 3, "--workers", 1]


def test_the_files_follow_from_the_predictions_and_the_switch_is_answered(run_cli, tmp_path):
    roles = ["--time", "days", "--event", "recurrence"]
    done = run_cli(
        "prognosis", ROTTERDAM, *roles, "--models", "cox", "--without-nodes", "--horizon", 3, *QUICK, "--out", tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Of 100 patients whom cox gave a good prognosis")
    assert "Without the lymph-node count, cox ranks patients worse" in done.stdout
    assert "A death without recurrence" in done.stderr
    predictions, cases = pd.read_csv(tmp_path / "predictions.csv"), pd.read_csv(ROTTERDAM)
    assert list(predictions)[:7] == ["row", "model", "repeat", "fold", "time", "event", "score"]
    cox = predictions[predictions["model"] == "cox"]
    assert cox["time"].tolist() == cases["days"].tolist()
    assert cox["event"].tolist() == (cases["recurrence"] == "yes").tolist()
    metrics = pd.read_csv(tmp_path / "metrics.csv").set_index(["model", "metric"])["value"]
    assert list(metrics["cox"].index) == ["c_index", "uno_c_3y", "auc_3y", "brier_3y"]
    expected = concordance_index_censored(cox["event"] == 1, cox["time"], cox["score"])[0]
    assert metrics["cox", "c_index"] == pytest.approx(expected)
    pair = pd.read_csv(tmp_path / "pairs.csv").iloc[0]
    assert list(pair.index)[3:] == ["difference", "lower", "upper", "p_value", "p_adjusted", "n"]
    assert pair["difference"] == pytest.approx(expected - metrics["cox without positive nodes", "c_index"])
    bad = cox[cox["event_free_3y"] < 0.5]
    assert pd.read_csv(tmp_path / "groups.csv")["n"][1] == len(bad)
    assert f"{len(bad)} of the 2,982 patients, who had {bad['event'].sum()} of the 1,518 recurrences" in done.stdout


@pytest.mark.parametrize(
    ("example", "options", "message"),
    [
        ("wdbc", [], "--time and --event"),
        ("gbsg_harmonised", ["--horizon", 10], "Choose from 1 to 6."),
        ("wpbc", ["--horizon", "nan"], "The horizon cannot be"),
        ("rotterdam", ["--time-unit", "years"], "Check the unit of time"),
        ("rotterdam", ["--inputs", "age,grade", "--without-nodes"], "--also-without"),
        ("wpbc", ["--models", "logistic"], "no prognosis model 'logistic'"),
    ],
)
def test_a_mistake_is_named_before_any_training(run_cli, tmp_path, example, options, message):
    done = run_cli("prognosis", example_path(example), *options, "--out", tmp_path / "out")
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert message in done.stderr


def test_a_failed_model_leaves_the_others_and_a_short_follow_up_leaves_concordance(run_cli, tmp_path, monkeypatch):
    monkeypatch.setattr(RecurrenceSurface, "_solve", lambda *given: 1 / 0)
    options = ["--time-unit", "days", "--models", "survival_network,recurrence_surface", *QUICK, "--out", tmp_path]
    done = run_cli("prognosis", example_path("wpbc"), *options)
    assert done.returncode == 1
    assert "recurrence_surface failed" in done.stderr
    assert "check the unit of time" in done.stdout
    assert pd.read_csv(tmp_path / "metrics.csv")[["model", "metric"]].values.tolist() == [
        ["survival_network", "c_index"]
    ]


@pytest.mark.parametrize(
    ("file", "twin"),
    [
        ("wisconsin/wpbc.data", "cox without positive nodes"),
        ("seer_extract.csv", "cox without N Stage, 6th Stage, Regional Node Examined, Reginol Node Positive"),
    ],
)
def test_the_public_files_run_as_they_are(run_cli, shared, tmp_path, file, twin):
    done = run_cli(
        "prognosis", shared / "data/outside" / file, "--models", "cox", "--without-nodes", *QUICK, "--out", tmp_path
    )
    assert done.returncode == 0, done.stderr
    metrics = pd.read_csv(tmp_path / "metrics.csv")
    assert metrics["model"].unique().tolist() == ["cox", twin]
    assert np.isfinite(metrics[["value", "lower", "upper"]]).all(axis=None)


def test_the_report_keeps_the_horizon_and_its_bundle_reruns(run_cli, tmp_path):
    file = example_path("wpbc")
    done = run_cli("prognosis", file, "--models", "cox", "--horizon", 2.5, "--report", *QUICK, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[0] in (tmp_path / "report.html").read_text()
    done = run_cli("rerun", tmp_path / "study.json", file, "--workers", 1, "--out", tmp_path / "again")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "again" / "metrics.csv").read_bytes() == (tmp_path / "metrics.csv").read_bytes()
