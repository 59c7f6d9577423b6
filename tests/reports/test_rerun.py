import json

import pandas as pd
import pytest

from biopsybench.figures.printing import Picture
from biopsybench.jobs.run import run_study
from biopsybench.reports.bundle import Bundle
from biopsybench.reports.reading import Reading
from biopsybench.reports.recipe import Recipe
from biopsybench.studies.outside_scores import given_scores
from biopsybench.tables.choices import Choices
from biopsybench.tables.examples import EXAMPLES, example_path, load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
from biopsybench.tables.remembering import reopened, with_provenance

FILE = example_path("mammographic")


@pytest.fixture(scope="module")
def first(run_cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    options = ["--models", "logistic", "--folds", 3, "--seed", 5, "--sensitivity", 0.9, "--ignore", "density"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("biopsybench.figures.printing.DOTS_PER_INCH", 30)
        done = run_cli("compare", FILE, *options, "--workers", 1, "--report", "--out", out)
    assert done.returncode == 0, done.stderr
    return out


def test_the_command_line_writes_the_report_under_its_own_options(first):
    assert "at a target sensitivity of 90%" in (first / "report.html").read_text()
    assert {"roc.svg", "roc.png", "flow-of-cases.svg"} <= {each.name for each in (first / "figures").iterdir()}


def test_a_bundle_reruns_to_the_same_files(run_cli, first, tmp_path):
    resaved = tmp_path / "resaved.csv"
    pd.read_csv(FILE).to_csv(resaved, sep=";", index=False)
    done = run_cli("rerun", first / "study.json", resaved, "--out", tmp_path, "--workers", 1)
    assert done.returncode == 0 and "the same numbers" in done.stdout, done
    for name in ("predictions.csv", "metrics.csv", "pairs.csv", "birads.csv"):
        assert (tmp_path / name).read_bytes() == (first / name).read_bytes()


def test_a_prognosis_reruns_at_its_own_horizon(run_cli, tmp_path, monkeypatch):
    monkeypatch.setattr(Picture, "file", lambda picture, kind: b"")
    file, options = example_path("gbsg_harmonised"), ["--workers", 1, "--report", "--out"]
    assert (
        run_cli("prognosis", file, "--models", "cox", "--folds", 3, "--horizon", 2, *options, tmp_path).returncode == 0
    )
    assert run_cli("rerun", tmp_path / "study.json", file, *options, tmp_path / "again").returncode == 0
    assert (tmp_path / "again" / "metrics.csv").read_bytes() == (tmp_path / "metrics.csv").read_bytes()
    assert "At 2 years" in (tmp_path / "again" / "report.html").read_text()


def test_it_holds_no_rows_and_takes_only_the_file_with_its_hash(run_cli, first, tmp_path):
    bundle = Bundle.read(first / "study.json")
    assert bundle.cases is None and not bundle.data.description.findings
    asked = run_cli("rerun", first / "study.json")
    assert asked.returncode == 2 and bundle.data.hash[:16] in asked.stderr
    table = pd.read_csv(FILE)
    table.loc[100, "age"] += 1
    table.to_csv(tmp_path / "changed.csv", index=False)
    for file, cause in ((tmp_path / "changed.csv", "differs"), (example_path("wdbc"), "no column")):
        refused = run_cli("rerun", first / "study.json", file)
        assert refused.returncode == 2 and cause in refused.stderr


def test_other_numbers_are_pointed_out(run_cli, first, tmp_path):
    content = json.loads((first / "study.json").read_text())
    content["numbers"][0]["value"] += 0.001
    content["environment"]["numpy"] = "1.0"
    (tmp_path / "study.json").write_text(json.dumps(content))
    done = run_cli("rerun", tmp_path / "study.json", FILE, "--workers", 1)
    assert done.returncode == 1 and "logistic: the value of auc was" in done.stdout and "numpy 1.0" in done.stdout


@pytest.mark.parametrize(
    ("change", "cause"), [({"format": "other"}, "not a study"), ({"version": 2}, "later"), ({"study": 3}, "damaged")]
)
def test_a_bad_bundle_is_refused(run_cli, first, tmp_path, change, cause):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads((first / "study.json").read_text()) | change))
    refused = run_cli("rerun", tmp_path / "bad.json", FILE)
    assert refused.returncode == 2 and cause in refused.stderr


def test_with_its_rows_a_bundle_reruns_alone(run_cli, first, tmp_path, mammographic):
    result = run_study(mammographic, Bundle.read(first / "study.json").study)
    (tmp_path / "whole.json").write_bytes(Bundle.of(result, "x", Reading(), with_rows=True).to_bytes())
    assert run_cli("rerun", tmp_path / "whole.json", "--workers", 1).returncode == 0
    refused = run_cli("rerun", first / "study.json", tmp_path / "whole.json")
    assert refused.returncode == 2 and "not the study's cases" in refused.stderr


def test_scores_in_the_file_rerun_from_it_and_joined_ones_need_their_rows(run_cli, tmp_path, mammographic, monkeypatch):
    monkeypatch.setattr(Picture, "file", lambda picture, kind: b"")
    options = ["--scores", "age", "--threshold", 50, "--seed", 3, "--report", "--out", tmp_path]
    assert run_cli("score", FILE, *options).returncode == 0
    assert run_cli("rerun", tmp_path / "study.json", FILE, "--out", tmp_path / "again").returncode == 0
    assert (tmp_path / "again" / "metrics.csv").read_bytes() == (tmp_path / "metrics.csv").read_bytes()

    joined = given_scores(mammographic, pd.DataFrame({"vendor": mammographic.inputs["age"] / 100}))
    for name, with_rows in (("bare.json", False), ("whole.json", True)):
        (tmp_path / name).write_bytes(Bundle.of(joined, "x", Reading(), with_rows).to_bytes())
    assert "exported with its patients' rows" in run_cli("rerun", tmp_path / "bare.json", FILE).stderr
    assert run_cli("rerun", tmp_path / "bare.json", tmp_path / "whole.json").returncode == 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_comes_back_from_its_file(name):
    dataset = load_example(name)
    assert Recipe.of(dataset).rebuild(read_table(example_path(name))).hash == dataset.hash


def test_the_answers_about_a_file_are_remembered_even_after_a_revision():
    rows = [f"{20 + place};{place % 4};{1 + place % 3}" for place in range(30)]
    table = read_table("\n".join(["age;kind;class", *rows]).encode(), "coded.csv")
    choices = Choices(outcome="class", positive=("2",), negative=("1",), kinds={"kind": "nominal"})
    dataset = build_dataset(table, choices)
    revised = build_dataset(*reopened(dataset))
    revised = type(revised)(revised.cells, with_provenance(revised.schema, dataset.schema))
    for each in (dataset, revised):
        assert Recipe.of(each).rebuild(table).cells.equals(each.cells)


@pytest.mark.parametrize("file", ["cbis_ddsm/mass_case_description_train_set.csv", "BrEaST_ultrasound.xlsx"])
def test_public_files_come_back_too(shared, file):
    table = read_table(shared / "data" / "outside" / file)
    dataset = build_dataset(table, Choices(meanings={"normal": "leave out"}), key=b"another installation")
    assert Recipe.of(dataset).rebuild(table).hash == dataset.hash


def test_a_remark_in_place_of_an_outcome_is_in_neither_the_recipe_nor_the_flow():
    frame = pd.read_csv(FILE)
    outcome = load_example("mammographic").with_role("outcome")[0].name
    frame.loc[7, outcome] = "moved to Leeds"
    table = read_table(frame.to_csv(index=False).encode(), "clinic.csv")
    dataset = build_dataset(table, Choices(positive=("malignant",), negative=("benign",)))
    recipe = Recipe.of(dataset)
    assert "leeds" not in recipe.model_dump_json().lower()
    assert recipe.rebuild(table).hash == dataset.hash
    assert [each.excluded for each in dataset.schema.findings if each.excluded] == [(1, "another outcome")]


def test_an_earlier_reports_figures_go_and_the_users_own_stay(run_cli, tmp_path, monkeypatch):
    monkeypatch.setattr(Picture, "file", lambda picture, kind: b"")
    (figures := tmp_path / "figures").mkdir()
    for name in ("calibration.svg", "mine.svg"):
        (figures / name).touch()
    for is_from_a_report in (False, True):
        (figures / "captions.txt").write_text("calibration: An earlier caption.\n")
        done = run_cli("score", FILE, "--scores", "age", "--inputs", "shape", "--report", "--out", tmp_path)
        assert done.returncode == 0 and (figures / "mine.svg").exists()
        assert (figures / "calibration.svg").exists() != is_from_a_report
    assert "lobular" in (tmp_path / "report.html").read_text()
