"""The shipped demonstration must be what today's code gives."""

import json
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from biopsybench.frozen.format import from_bytes
from biopsybench.frozen.freezing import freeze
from biopsybench.reports.bundle import Bundle
from biopsybench.reports.demonstration.making import STUDY, tell
from biopsybench.reports.demonstration.story import FOLDER, FROZEN, shipped_story
from biopsybench.software import environment
from biopsybench.studies.units import FINAL, Unit, run_unit

STALE = "The demonstration is stale. Run `biopsybench demonstration`, and commit data/demonstration."
# A last digit that rounds the other way sends these along another path.
SENSITIVE = ("gp", "dgp", "ann")


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, part in parts for name, leaf in leaves(part, f"{path}/{key}").items()}


def differences(made, shipped):
    ours, theirs = (leaves(json.loads(each.model_dump_json(exclude={"software"}))) for each in (made, shipped))
    close = partial(pytest.approx, abs=1e-5, nan_ok=True)
    return [(at, ours.get(at), theirs.get(at)) for at in ours | theirs if ours.get(at) != close(theirs.get(at))]


@pytest.fixture(scope="module")
def bundle():
    return Bundle.read(FOLDER / "study.json")


def test_it_is_of_todays_data_plan_and_default_settings(demonstration, bundle, mammographic):
    assert (bundle.data.hash, bundle.study) == (mammographic.hash, STUDY), STALE
    for label in demonstration.labels:
        defaults, used = demonstration.entry(label).resolve({}), demonstration.fitted(label).get_params()
        assert defaults == {name: used[name] for name in defaults}, STALE


def test_what_it_says_follows_from_its_scores(demonstration, bundle):
    assert not differences(tell(demonstration), shipped_story()), STALE
    assert bundle.differences(demonstration) == [], STALE
    for label in FROZEN:
        assert not differences(
            freeze(demonstration, label).card, from_bytes((FOLDER / f"{label}.model.json").read_bytes()).card
        ), STALE


def test_one_changed_figure_or_word_would_be_noticed():
    story = shipped_story()
    assert differences(story.model_copy(update={"prevalence": story.prevalence.times(1.001)}), story)
    assert differences(story.model_copy(update={"split": "guesswork"}), story)


@pytest.mark.parametrize("label", [choice.label for choice in STUDY.models])
def test_training_again_gives_its_scores(demonstration, bundle, mammographic, label):
    shipped = demonstration.predictions.query("model == @label and fold == 1")
    again = run_unit(mammographic, STUDY, Unit(model=label, repeat=1, fold=1))
    assert again.rows == shipped["row"].tolist(), STALE
    if label in SENSITIVE and environment() != bundle.environment:
        areas = [roc_auc_score(shipped["truth"], each) for each in (again.columns["score"], shipped["score"])]
        assert abs(areas[0] - areas[1]) < 0.04, STALE
        return
    assert np.allclose(again.columns["score"], shipped["score"], atol=1e-6), STALE
    if label == STUDY.main:
        final = run_unit(mammographic, STUDY, Unit(model=label, repeat=1, fold=FINAL))
        assert final.notes["formula"] == demonstration.fitted(label).formula_, STALE


def test_its_figures_match_a_count_by_hand(mammographic, demonstration):
    story, cases = shipped_story(), mammographic.cases
    assert story.prevalence.value == pytest.approx(403 / 830)
    fours = cases[cases["assessment"] == "4"]
    assert (story.second_look.lesions, story.second_look.cancers) == (len(fours), fours["truth"].sum())
    row = demonstration.comparison().birads().query("model == 'gp' and reading == 'second_look'").iloc[0]
    cleared = cases[cases["assessment"].isin(["1", "2", "3"])]["truth"]
    assert story.second_look.spared.value == pytest.approx(row["tn"] - (cleared == 0).sum())
    assert story.second_look.missed.value == pytest.approx(row["fn"] - cleared.sum())
    assert re.search(rf" {story.answer.spared.value:.0f} of \d+ benign", story.answer.answer)


@pytest.mark.parametrize(
    ("work", "needless"),
    [
        ("import pages.widgets.compare.answer, biopsybench.reports.demonstration.story", "pandas numpy"),
        ("import pages.widgets.demonstration as page; page._figures()", "numba sklearn matplotlib scipy"),
        ("import biopsybench.reports.bundle, biopsybench.reports.study", "sklearn matplotlib"),
    ],
)
def test_the_first_screens_and_reports_of_scores_load_only_what_they_need(work, needless):
    script = f"import sys; {work}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=FOLDER.parents[1], capture_output=True, check=True)
    assert not set(needless.encode().split()) & set(loaded.stdout.split())


@pytest.mark.slow
def test_the_command_writes_the_shipped_files(run_cli, tmp_path, bundle):
    assert run_cli("demonstration", "--out", tmp_path).returncode == 0
    assert sorted(each.name for each in tmp_path.iterdir()) == sorted(each.name for each in FOLDER.iterdir())
    if environment() == bundle.environment:
        assert (tmp_path / "story.json").read_bytes() == (FOLDER / "story.json").read_bytes(), STALE
