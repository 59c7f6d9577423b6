import numpy as np
import pandas as pd
import pytest

from biopsybench.frozen import files
from biopsybench.models.logistic import LogisticClassifier
from biopsybench.tables.examples import example_path

MASSES = example_path("mammographic")


@pytest.fixture(scope="module")
def frozen(run_cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("frozen") / "model.json"
    done = run_cli("freeze", MASSES, "--model", "logistic", "--set", "logistic.penalty=2", "--workers", 1, "--out", out)
    assert done.returncode == 0, done.stderr
    assert "as many cancers as the radiologist" in done.stdout
    return out


@pytest.fixture(scope="module")
def expected(mammographic):
    return LogisticClassifier(2).fit(mammographic.inputs, mammographic.target).predict_proba(mammographic.inputs)[:, 1]


@pytest.fixture(autouse=True)
def without_the_trial(monkeypatch):
    """Trying a file in another process takes a second, and has tests of its own."""
    monkeypatch.setattr(files, "run_watched", lambda *arguments: (0, b""))


def test_a_model_whose_trial_is_ended_scores_nothing(run_cli, frozen, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "run_watched", lambda *arguments: (-9, b""))
    refused = run_cli("predict", frozen, MASSES, "--out", tmp_path / "scores.csv")
    assert refused.returncode == 2 and "more memory or time" in refused.stderr


@pytest.mark.parametrize("rows", [1, 830])
def test_every_row_of_a_file_without_an_outcome_is_scored(run_cli, frozen, expected, tmp_path, rows):
    pd.read_csv(MASSES)[["density", "margin", "shape", "age"]][:rows].to_csv(tmp_path / "new.csv", index=False)
    done = run_cli("predict", frozen, tmp_path / "new.csv", "--out", tmp_path / "scores.csv")
    assert done.returncode == 0, done.stderr
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert scores["row"].tolist() == list(range(1, rows + 1))
    np.testing.assert_allclose(scores["score"], expected[:rows])


def test_a_sheet_with_gaps_gets_one_line_for_each_row(run_cli, frozen, expected, tmp_path):
    header, *rows = MASSES.read_text().splitlines()[:31]
    lines = [header, "", *rows[:10], ",,,,,", "", *rows[10:20], header, *rows[20:]]
    (tmp_path / "new.csv").write_text("\n".join(lines))
    assert run_cli("predict", frozen, tmp_path / "new.csv", "--out", tmp_path / "scores.csv").returncode == 0
    scores = pd.read_csv(tmp_path / "scores.csv", skip_blank_lines=False)
    assert scores["row"].tolist() == list(range(1, 31))
    np.testing.assert_allclose(scores["score"], expected[:30])


def test_options_map_columns_levels_and_units(run_cli, frozen, expected, tmp_path):
    table = pd.read_csv(MASSES).replace("oval", "egg")
    table.assign(decades=table.pop("age") / 10).to_csv(tmp_path / "new.csv", index=False)
    command = ("predict", frozen, tmp_path / "new.csv", "--out", tmp_path / "scores.csv")
    refused = run_cli(*command)
    assert refused.returncode == 2 and "--column 'age=COLUMN'" in refused.stderr
    for bad in (("--level", "shape:egg=square"), ("--times", "age=ten"), ("--times", "age=0"), ("--column", "x=y")):
        assert run_cli(*command, "--column", "age=decades", *bad).returncode == 2
    assert not (tmp_path / "scores.csv").exists()
    run_cli(*command, "--column", "age=decades", "--times", "age=10", "--level", "shape:egg=oval")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "scores.csv")["score"], expected)


def test_nothing_that_is_read_is_overwritten(run_cli, frozen):
    before = frozen.read_bytes()
    assert run_cli("predict", frozen, MASSES, "--out", frozen).returncode == 2
    assert frozen.read_bytes() == before


def test_a_prognosis_model_gives_its_curve(run_cli, tmp_path):
    model, out = tmp_path / "cox.json", tmp_path / "scores.csv"
    run_cli(
        "freeze", example_path("rotterdam_harmonised"), "--model", "cox", "--folds", 2, "--workers", 1, "--out", model
    )
    assert run_cli("predict", model, example_path("gbsg_harmonised"), "--out", out).returncode == 0
    scores = pd.read_csv(out)
    assert len(scores) == 686
    assert scores["score"].corr(scores["event_free_5y"], method="spearman") < -0.999
