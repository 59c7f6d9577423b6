import pytest

from biopsybench.jobs.run import run_study
from biopsybench.reports.demonstration.making import shipped_result
from biopsybench.studies.learning import learning_study
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.tables.examples import load_example


def labelled(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def test_a_visitor_without_a_workspace_gets_the_whole_demonstration(open_page):
    page = open_page("home")
    page.user = {}
    page.run()
    assert not page.exception and not page.error and len(page.header) == 7 and page.latex
    assert not [each for each in page.button if "Explore" in each.label]


def test_the_report_follows_the_chosen_target(open_page, workspace):
    assert "No study" in open_page("report").info[0].value
    result = shipped_result()
    page = open_page("report", study=workspace.add_result(workspace.add_dataset(result.dataset), result, "Mine"))
    assert "the radiologist's own sensitivity" in page.code[0].value
    labelled(page.button_group, "How many of the").set_value("paper").run()
    assert not page.exception and "a sensitivity of 95% on the other folds" in page.code[0].value


def test_planning_needs_no_data(open_page):
    page = open_page("planning")
    labelled(page.number_input, "Parameters").set_value(24)
    labelled(page.number_input, "Of 100").set_value(17.4)
    labelled(page.button_group, "How good").set_value("An R²").run()
    labelled(page.number_input, "Cox").set_value(0.288).run()
    assert page.subheader[0].value.startswith("At least 662 lesions")
    assert page.table[0].value["Cases needed"].tolist() == ["623", "662", "221"]
    labelled(page.number_input, "Cox").set_value(0.8).run()
    assert "Expect less" in page.error[0].value


@pytest.mark.parametrize(("example", "model"), [("mammographic", "logistic"), ("gbsg_harmonised", "cox")])
def test_a_learning_curve_trains_in_the_background_and_is_kept(open_page, workspace, example, model):
    dataset = load_example(example)
    id = workspace.add_dataset(dataset)
    page = open_page("planning")
    assert page.subheader[0].value.startswith("At least")
    labelled(page.button, "Draw").click().run()
    (queued,) = workspace.studies(status="queued")
    assert queued.study == learning_study(dataset, model) and not page.exception
    workspace.cancel(queued.id)
    workspace.add_result(id, run_study(dataset, queued.study), "Curve")
    page = open_page("planning")
    assert not page.exception and len(page.table[1].value) == len(queued.study.models)


def test_the_report_takes_in_the_studies_added_on_compare(open_page, workspace, mammographic):
    id = workspace.add_dataset(mammographic)
    mine, other = (workspace.add_result(id, scores_as_study(mammographic, [name]), name) for name in ("age", "density"))
    page = open_page("report", study=mine, **{f"beside {mine}": other})
    assert not page.exception and "The study 'density', of the same cases" in page.code[0].value
