import pytest

from biopsybench.models.registry import model_names


@pytest.fixture
def page(open_page, workspace, mammographic):
    return open_page("train", dataset=workspace.add_dataset(mammographic))


def submitted(page, workspace):
    next(each for each in page.button if each.label == "Train").click().run()
    assert not page.exception and not page.error
    return workspace.studies()[0]


def test_untouched_forms_change_no_setting_of_any_model(page, workspace):
    offered = [name for name in model_names() if not name.endswith("_stage")]
    page.button_group[0].set_value(offered).run()
    assert {choice.name: choice.settings for choice in submitted(page, workspace).study.models} == {
        name: {} for name in offered
    }


def test_the_choices_reach_the_study_and_cancel_ends_it(page, workspace):
    page.toggle(key="paper settings").set_value(True).run()
    page.number_input(key="binary gp paper generations").set_value(7)
    page.number_input(key="folds").set_value(4)
    page.number_input(key="seed").set_value(9)
    next(each for each in page.selectbox if each.label == "Main model").set_value("logistic").run()
    info = submitted(page, workspace)
    assert (info.study.main, info.study.split.folds, info.study.seed) == ("logistic", 4, 9)
    assert info.study.choice("gp").settings == {"preset": "paper", "generations": 7}
    page.button(key=f"cancel {info.id}").click().run()
    assert workspace.study(info.id).status == "cancelled"
