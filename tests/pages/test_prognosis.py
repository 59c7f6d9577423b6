import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

from biopsybench.jobs.run import run_study
from biopsybench.models.registry import model_names
from biopsybench.reports.study import study_report
from biopsybench.studies.importance import permutation_importance
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.examples import example_path, load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

QUICK = {"gp": {"generations": 10}, "survival_network": {"epochs": 100}}


@cache
def trained():
    cases = pd.read_csv(example_path("gbsg_harmonised"))
    cases["hospital"] = np.resize(["North", "South"], len(cases))
    dataset = build_dataset(read_table(cases.to_csv(index=False).encode(), "trial.csv"))
    models = tuple(ModelChoice(name=name, settings=QUICK.get(name, {})) for name in model_names("censored"))
    return run_study(dataset, Study(models=models, split=SplitPlan(folds=2, repeats=2)))


@pytest.fixture
def study(workspace):
    return workspace.add_result(workspace.add_dataset(trained().dataset), trained(), "Trial")


def sound(page):
    assert not page.exception and not page.error
    return " ".join(each.value for each in [*page.subheader, *page.markdown, *page.caption, *page.info]).replace(
        "\\", ""
    )


def test_compare_answers_first_follows_the_horizon_and_opens_every_tab(open_page, study):
    page = open_page("compare", study=study)
    assert "alive without recurrence after 5 years" in page.subheader[0].value
    assert page.select_slider[0].options[-1] == "6 years"
    page.select_slider[0].set_value(2).run()
    assert "after 2 years" in page.subheader[0].value
    assert page.metric[-1].value == f"{trained().prognosis().estimate('cox').value:.3f}"
    labels = [tab.label for tab in page.tabs]
    assert len(labels) == 6
    for label in labels:
        page.session_state[f"section {study}"] = label
        assert "A death without recurrence counts as an event" in sound(page.run())
        assert page.tabs[labels.index(label)].children


def test_one_click_on_compare_or_one_switch_on_train_adds_the_twins(open_page, workspace, study):
    page = open_page("compare", study=study)
    next(each for each in page.button if "without the lymph-node count" in each.label).click().run()
    page = open_page("train")
    next(each for each in page.toggle if "lymph-node count" in each.label).set_value(True).run()
    next(each for each in page.button if each.label == "Train").click().run()
    for queued in (both := workspace.studies(status="queued")):
        assert {choice.without for choice in queued.study.models} == {(), ("positive nodes",)}
    assert sorted(len(each.study.models) for each in both) == [6, 10]


def test_every_model_is_explained_and_the_formula_has_its_concordance(open_page, study):
    assert permutation_importance(trained(), "cox")["input"][0] in ("positive nodes", "progesterone receptor")
    page = open_page("explain", study=study)
    assert "A hazard ratio of 2" in sound(page)
    for label in trained().labels:
        assert "concordance" in sound(page.selectbox(key=f"pick model {study}").set_value(label).run())
    page = open_page("formula", study=study)
    assert f"concordance of **{trained().prognosis().estimate('gp').value:.3f}" in sound(page)
    for label in [tab.label for tab in page.tabs]:
        page.session_state["formula tab"] = label
        sound(page.run())


def test_one_patient_is_told_nothing_past_the_follow_up(open_page, study):
    text = sound(open_page("patient", study=study))
    assert "would be alive without recurrence after 5 years" in text
    assert "after 10 years" not in text
    assert "Too few patients were followed for 7 years" in text


def test_an_estimate_that_held_out_patients_did_not_bear_out_is_flagged(open_page, workspace):
    """Cox regression on 32 inputs and 47 recurrences is far too sure of a typical patient."""
    result = run_study(load_example("wpbc"), Study(models=(ModelChoice(name="cox"),)))
    page = open_page("patient", study=workspace.add_result(workspace.add_dataset(result.dataset), result, "Few"))
    assert any(each.value.startswith("This estimate may be too high") for each in page.warning)


def test_scores_from_elsewhere_are_ranked_without_curves(open_page, workspace):
    result = scores_as_study(trained().dataset, ["positive nodes", "age"])
    page = open_page("compare", study=workspace.add_result(workspace.add_dataset(result.dataset), result, "Outside"))
    assert "of 100 pairs of patients, positive nodes gave the higher risk" in sound(page)
    assert [tab.label for tab in page.tabs] == ["Year by year", "Paired differences", "Sites"]
    assert "Sites" in study_report(result, "Outside").sections


def test_pages_about_node_status_never_say_malignant(open_page, workspace):
    dataset, plan = load_example("rotterdam_nodes"), SplitPlan(folds=2)
    result = run_study(
        dataset, Study(models=(ModelChoice(name="entropy_network", settings={"max_factors": 2}),), split=plan)
    )
    study = workspace.add_result(workspace.add_dataset(dataset), result, "Nodes")
    for name in ("compare", "explain", "patient", "report"):
        text = sound(page := open_page(name, study=study)) + " ".join(each.value.to_string() for each in page.table)
        assert "node-positive" in text
        assert not re.search("malignan|benign|biops[iy]\\b", text.lower())


def press(page, label):
    return next(each for each in page.button if each.label.startswith(label)).click().run()


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name != "gp")) for name in model_names("censored")]
)
def test_a_model_frozen_on_rotterdam_is_validated_on_gbsg_and_recalibrated(open_page, workspace, name):
    dataset, gbsg = load_example("rotterdam_harmonised"), load_example("gbsg_harmonised")
    plan = Study(models=(ModelChoice(name=name, settings=QUICK.get(name, {})),), split=SplitPlan(folds=2))
    result, elsewhere = run_study(dataset, plan), workspace.add_dataset(gbsg)
    page = press(
        open_page("validate", study=workspace.add_result(workspace.add_dataset(dataset), result, "R")), "Freeze"
    )
    next(each for each in page.selectbox if each.label.startswith("Validate on")).set_value(elsewhere).run()
    text = sound(press(page, "Validate on 686 rows"))
    assert f"{name} reached C-index {result.fitted(name).score(gbsg.inputs, gbsg.target):.3f}" in text
    assert not re.search("malignan|benign|AUC|threshold", text)
    assert "This version has not been validated yet" in sound(press(page, "Recalibrate"))
    validated = next(each for each in workspace.studies() if each.study.split.kind == "validation")
    assert "alive without recurrence after 5 years" in sound(open_page("compare", study=validated.id))
    sound(open_page("report", study=validated.id))
