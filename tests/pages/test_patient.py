import pytest

from biopsybench.frozen.profile import case_table
from biopsybench.frozen.validation import prepare
from biopsybench.store.frozen_models import keep_model, run_validation
from biopsybench.tables.examples import load_example
from tests.frozen.models import example_model


def said(page):
    assert not page.exception
    return " ".join(each.value for kind in ("markdown", "info", "warning", "error") for each in page.get(kind))


def button(page, label):
    return next(each for each in page.button if each.label == label)


@pytest.mark.parametrize("name", ["patient", "validate"])
def test_an_empty_page_says_what_to_do(open_page, name):
    assert "No study" in said(open_page(name))


def test_no_risk_is_shown_until_a_finding_is_known(open_page, workspace):
    model = example_model()
    page = open_page("patient", model=keep_model(workspace, model, "model").id)
    button(page, "Clear").click().run()
    assert "at least one finding" in said(page) and not page.metric
    page.number_input[0].set_value(80.0).run()
    assert "shape" in said(page) and "Not known" in said(page)
    assert page.metric[0].value == f"{model.scores(case_table(model.card.profiles, {'age': 80}))[0]:.0%}"


def test_a_colleague_gets_the_model_and_its_log_but_no_cases(open_page, store, workspace):
    model, gbsg = example_model("rotterdam_harmonised", "cox"), load_example("gbsg_harmonised")
    workspace.add_dataset(load_example("rotterdam_harmonised"))
    record, colleague = keep_model(workspace, model, "model"), store.people.add_account("colleague", "hash")
    run_validation(workspace, record, model, prepare(model.card, gbsg), workspace.add_dataset(gbsg))
    workspace.share(record.id, colleague.id)

    def similar_cases(person):
        page = open_page("patient", person, model=record.id)
        page.session_state["patient censored section"] = "Similar cases"
        return page.run()

    assert len(similar_cases(workspace.person).dataframe[0].value) == 10
    hers = similar_cases(colleague)
    assert "only to those who may see" in said(hers) and not hers.dataframe

    page = open_page("validate", colleague, model=record.id)
    page.session_state["next frozen step"] = "Results and log"
    assert "not shared with you" in said(page.run())
    assert len(page.table[-1].value) == 1 and "Result" in page.table[-1].value
