import time
from dataclasses import replace

import pytest

from biopsybench.evaluation.labels import READINGS
from biopsybench.jobs.run import run_study
from biopsybench.prose import INTERVAL
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study, choose_models
from biopsybench.studies.results import collect
from biopsybench.studies.units import UnitResult
from biopsybench.tables.examples import load_example
from pages.widgets.compare import intervals
from tests.studies.tables import signal


def trained(dataset, *names, **split):
    quick = ["gp.generations=5"] if "gp" in names else []
    return run_study(dataset, Study(models=choose_models(names, quick), split=SplitPlan(**{"folds": 3, **split})))


@pytest.fixture(scope="module")
def result(mammographic):
    return trained(mammographic, "logistic", "gp")


@pytest.fixture
def stored(workspace):
    return lambda result, name="study": workspace.add_result(workspace.add_dataset(result.dataset), result, name)


def words(page):
    shown = [
        each.value
        for kind in (page.title, page.subheader, page.markdown, page.caption, page.error, page.warning, page.info)
        for each in kind
    ]
    return " ".join(shown).replace("\\", "").replace("\u2060", "")


def each_tab(page, id):
    for label in [tab.label for tab in page.tabs]:
        page.session_state[f"section {id}"] = label
        page.run()
        assert not page.exception and not page.error and not page.info, (label, words(page))
        yield label


def test_an_empty_workspace_says_what_to_do(open_page):
    assert "No study" in words(open_page("compare"))


def test_the_answer_follows_the_target_and_every_tab_draws(open_page, stored, result):
    id = stored(result)
    page = open_page("compare", study=id)
    assert words(page).count(result.comparison().headline().answer) == 1
    at_hers = [each.value for each in page.metric]
    page.button_group(key=f"rule {id}").set_value("paper").run()
    assert int(page.metric[0].value) > int(at_hers[0]) and int(page.metric[1].value) > int(at_hers[1])
    page.button_group(key=f"rule {id}").set_value("dragged").run()
    assert "exploratory" in words(page).lower()
    assert len(list(each_tab(page, id))) == 7
    page.session_state[f"section {id}"] = "BI-RADS categories"
    for reading in ("cutoff", "within", "second_look"):
        page.run().button_group(key="reading").set_value(reading).run()
        assert not page.exception and len(page.dataframe[0].value) > 1


@pytest.mark.parametrize(
    ("section", "table", "heading"),
    [
        *(("BI-RADS categories", reading, "Benign flagged") for reading in READINGS),
        ("Beside the radiologist", "reclassification", "Radiologist alone"),
        ("Subgroups", "subgroups age", "Benign spared"),
    ],
)
def test_a_count_that_is_selected_lists_that_many_cases(open_page, stored, result, section, table, heading):
    id = stored(result)
    page = open_page("compare", study=id)
    page.session_state[f"section {id}"] = section
    if table in READINGS:
        page.session_state["reading"] = table
    page.session_state[f"{table} {id}"] = {"selection": {"cells": [[1, heading]]}}
    counts, cases = (each.value for each in page.run().dataframe)
    assert len(cases) == int(counts[heading][1]) > 0


def test_each_category_is_counted_beside_what_she_does_with_it(open_page, stored, result):
    id = stored(result)
    page = open_page("compare", study=id)
    page.session_state[f"section {id}"] = "BI-RADS categories"
    shown = page.run().table[1].value.replace(r"\\", "", regex=True).set_index("Category")
    lines = (
        result.comparison().predictions().query("model == 'logistic'").join(result.dataset.cases["assessment"], "row")
    )
    benign, cancers = (lines["flagged"][(lines["assessment"] == "4") & (lines["truth"] == truth)] for truth in (0, 1))
    assert list(shown["The radiologist"]) == ["no biopsy", "no biopsy", "biopsy", "biopsy"]
    assert shown.loc["4", "Benign biopsies spared"].startswith(f"{(benign == 0).sum()} of {len(benign)} (")
    assert shown.loc["4", "Cancers missed"].startswith(f"{(cancers == 0).sum()} of {len(cancers)} (")


def test_a_learning_curve_is_not_offered_as_a_study(open_page, stored, result):
    stored(result)
    part = Study(models=(ModelChoice(name="logistic", share=0.5),), split=SplitPlan(folds=3))
    stored(run_study(result.dataset, part), "curve")
    assert open_page("compare").selectbox(key="pick study").options == ["study"]


def test_the_chosen_model_follows_her_to_other_pages(open_page, stored, result):
    id = stored(result)
    page = open_page("explain", study=id)
    page.selectbox(key=f"pick model {id}").set_value("gp").run()
    assert page.switch_page("pages/validate.py").run().selectbox(key=f"pick model {id}").value == "gp"


def test_further_figures_and_metrics_are_drawn_once_they_are_opened(open_page, stored, result):
    id = stored(result)
    page = open_page("compare", study=id)
    assert "Brier" not in words(page)
    page.session_state["more metrics"] = True
    assert "Brier score:" in words(page.run())
    page.session_state[f"section {id}"] = "Usefulness"
    assert "Decision curves." in words(page.run()) and "Precision–recall." not in words(page)
    page.session_state[f"section {id}"], page.session_state["more figures"] = "Usefulness", True
    assert "Precision–recall." in words(page.run())


def test_cytology_without_an_assessment_mentions_no_reader(open_page, stored):
    id = stored(trained(load_example("wisconsin_graded"), "logistic", repeats=2))
    page = open_page("compare", study=id)
    for _ in each_tab(page, id):
        assert "radiologist" not in words(page) and "cytologist" not in words(page)


def test_scores_on_any_scale_get_the_whole_page(open_page, stored):
    id = stored(scores_as_study(signal(), ["strong", "noise"], {"strong": 1.0}))
    page = open_page("compare", study=id)
    assert page.button_group(key=f"rule {id}").value == "stated"
    page.button_group(key=f"rule {id}").set_value("dragged").run()
    assert list(each_tab(page, id)) == ["ROC curves", "Usefulness", "Subgroups", "Cases"]


def test_a_split_by_site_gives_results_per_site(open_page, stored):
    id = stored(
        trained(signal(roles={"clinic": "site"}, clinic=["north"] * 60 + ["south"] * 60), "logistic", kind="site")
    )
    page = open_page("compare", study=id)
    page.session_state[f"section {id}"] = "Sites"
    assert list(page.run().dataframe[0].value["Group"]) == ["north", "south"]


def test_a_failed_main_model_has_no_headline(open_page, stored, result):
    units = [
        UnitResult(unit=each.unit, failure="No luck.") if each.unit.model == "logistic" else each
        for each in result.units
    ]
    page = open_page("compare", study=stored(collect(result.dataset, result.study, units)))
    assert "logistic failed, so it has no score. No luck." in words(page)
    assert not page.metric
    assert all("logistic" not in table.value.to_csv() for table in page.table)


def test_pending_intervals_are_marked_and_never_belong_to_another_target(open_page, stored, result, monkeypatch):
    monkeypatch.setattr(intervals, "SCORES_AT_ONCE", 0)
    id = stored(result)
    page = open_page("compare", study=id)
    for _ in range(100):
        if "pending" not in words(page.run()):
            break
        time.sleep(0.3)
    assert result.comparison().headline().answer in words(page)
    page.button_group(key=f"rule {id}").set_value("paper").run()
    assert "Intervals are pending" in words(page)
    assert INTERVAL not in " ".join(each.value for each in page.caption[:4])


def test_other_cases_are_refused_and_the_same_cases_are_added(open_page, stored, result):
    same = stored(trained(replace(result.dataset), "c45"), "tree")
    other, id = stored(trained(signal(), "c45"), "made up"), stored(result)
    page = open_page("compare", study=id)
    next(each for each in page.button if each.label == "Add studies").click().run()
    page.multiselect(key=f"beside {id}").set_value([other]).run()
    assert "'made up' cannot be compared with this study: it has 120 rows" in words(page)
    page.multiselect(key=f"beside {id}").set_value([same]).run()
    assert list(page.table[0].value["Model"]) == ["logistic", "gp", "c45", "radiologist"]
    refreshed = open_page("compare", **page.query_params)
    assert refreshed.table[0].value.equals(page.table[0].value)


def test_a_dead_link_shows_no_other_study(open_page, stored, result):
    stored(result)
    page = open_page("compare", study="0" * 32)
    assert page.error and not page.metric
