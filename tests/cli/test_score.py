import pandas as pd
import pytest


@pytest.fixture
def score(run_cli, reference, tmp_path):
    def run(*options, file=reference / "scores.csv"):
        return run_cli("score", file, *options, "--out", tmp_path / "out")

    return run


def read(tmp_path, name):
    return pd.read_csv(tmp_path / "out" / f"{name}.csv")


def test_the_reference_file_gives_the_reference_values(score, reference, tmp_path):
    done = score("--scores", "assessment,logistic,tree")
    assert done.returncode == 0, done.stderr
    for name, keys, value in (
        ("metrics", ["model", "metric"], "value"),
        ("pairs", ["model_a", "model_b", "metric"], "p_value"),
    ):
        expected = pd.read_csv(reference / f"scores_{name}.csv").set_index(keys)[value]
        assert list(read(tmp_path, name).set_index(keys)[value][expected.index]) == pytest.approx(
            list(expected), abs=1e-7
        )
    birads = read(tmp_path, "birads")
    assert list(birads)[:13] == ["model", "reading", *pd.read_csv(reference / "birads_cutoffs.csv")]
    assert set(birads.query("reading == 'cutoff'")["model"]) == {"assessment"}
    assert done.stdout.splitlines()[1].startswith("Among lesions sent to biopsy, at the radiologist's own sensitivity")
    assert "0.867 (0.843 to 0.892)" in done.stdout
    assert "0.195" not in done.stdout, "an interpolated specificity is never quoted as the reader's"


def test_an_unlisted_assessment_is_the_radiologist_in_all_four_files(score, tmp_path):
    assert score("--scores", "3,tree", "--threshold", "0.3", "--threshold", "logistic=0.1").returncode == 0
    for name, column in (("metrics", "model"), ("pairs", "model_b"), ("birads", "model"), ("predictions", "model")):
        assert "radiologist" in set(read(tmp_path, name)[column])
    thresholds = read(tmp_path, "predictions").groupby("model")["threshold"].unique().map(list)
    assert dict(thresholds) == {"logistic": [0.1], "tree": [0.3], "radiologist": [4]}


def test_the_assessment_can_be_judged_alone(score, tmp_path):
    done = score("--scores", "assessment")
    assert done.returncode == 0, done.stderr
    assert "the radiologist would have avoided biopsy for 27 of 423" in done.stdout
    assert read(tmp_path, "pairs").empty


def test_another_target_and_range_and_no_file_left_from_an_earlier_run(score, tmp_path):
    score("--scores", "logistic")
    done = score("--scores", "logistic", "--assessment", "none", "--sensitivity", 0.9, "--partial-auc", "0.8,0.95")
    assert "at a target sensitivity of 90%" in done.stdout
    assert {"partial_auc_80_95", "specificity_at_90"} <= set(read(tmp_path, "metrics")["metric"])
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["metrics.csv", "pairs.csv", "predictions.csv"]


@pytest.mark.parametrize(("benign", "malignant"), [("B", "M"), ("2", "4"), ("benign", "malignant"), ("no", "yes")])
def test_codings_empty_cells_and_a_name_like_a_formula(score, tmp_path, benign, malignant):
    rows = [
        f"{benign},3,1",
        f"{benign},5,",
        f"{benign},6,2",
        f"{malignant},1,3",
        f"{malignant},2,4",
        f"{malignant},4,5",
    ]
    (file := tmp_path / "scores.csv").write_text("\n".join(["diagnosis,=a,b", *rows]))
    done = score("--scores", "=a,b", file=file)
    assert done.returncode == 0, done.stderr
    areas = read(tmp_path, "metrics").query("metric == 'auc'")
    assert (list(areas["model"]), list(areas["n"])) == (["'=a", "b"], [6, 5])
    assert list(areas["value"]) == pytest.approx([1 / 9, 1])
    assert "may be reversed" in done.stderr
    assert "=a and b on 5" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scores", "oracle"], "oracle"),
        (["--scores", ","], "names no column"),
        (["--scores", "truth"], "outcome"),
        (["--scores", "tree", "--threshold", "high"], "not a threshold"),
        (["--scores", "tree", "--threshold", "logistic=0.1"], "Choose among: tree"),
        (["--scores", "tree", "--sensitivity", "95"], "Write 95% as 0.95"),
        (["--scores", "tree", "--partial-auc", "0.9"], "Give two numbers"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(score, tmp_path, options, message):
    done = score(*options)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_file_in_place_of_the_folder_is_refused_and_kept(score, tmp_path):
    (tmp_path / "out").write_text("mine")
    assert "Give --out a folder" in score("--scores", "tree").stderr
    assert (tmp_path / "out").read_text() == "mine"


def test_results_never_replace_or_remove_a_file_of_the_users_own(run_cli, tmp_path):
    table = "risk,diagnosis\n" + "".join(f"0.{place},{['benign', 'malignant'][place % 2]}\n" for place in range(10, 50))
    for name in ("predictions.csv", "measurements.csv"):
        (tmp_path / name).write_text(table)
    (tmp_path / "sites.csv").write_text(scanners := "site,vendor,model\nNorth,Hologic,Selenia\n")
    (tmp_path / "curves.csv").write_text("model,group,n,years,at_risk,free,free_lower,free_upper\n")
    refused = run_cli("score", tmp_path / "predictions.csv", "--scores", "risk", "--out", tmp_path)
    assert refused.returncode == 2 and (tmp_path / "predictions.csv").read_text() == table
    assert run_cli("score", tmp_path / "measurements.csv", "--scores", "risk", "--out", tmp_path).returncode == 0
    assert (tmp_path / "sites.csv").read_text() == scanners and not (tmp_path / "curves.csv").exists()
