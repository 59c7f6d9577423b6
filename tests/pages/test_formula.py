import pytest

from biopsybench.evolution import trees
from biopsybench.evolution.formula import Formula
from biopsybench.figures.formulas import input_use, tree_layout
from biopsybench.fitting.encoding import Encoding
from biopsybench.jobs.run import run_study
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from tests.models.made_up import table

QUICK = {"generations": 30, "population_size": 100}
MODELS = (
    ModelChoice(name="gp", settings=QUICK),
    ModelChoice(name="dgp", settings={**QUICK, "preset": "paper", "islands": 3, "migration_interval": 10}),
    ModelChoice(name="gp", label="bag", settings={**QUICK, "bag": 2}),
)


@pytest.fixture(scope="module")
def result():
    return run_study(table(), Study(models=MODELS, split=SplitPlan(folds=2)))


def store_and_open(open_page, workspace, result):
    workspace.add_result(workspace.add_dataset(result.dataset), result, "Evolved")
    return open_page("formula")


@pytest.mark.parametrize("label", [choice.label for choice in MODELS])
def test_every_tab_shows_something_for_every_kind_of_model(open_page, workspace, result, label):
    page = store_and_open(open_page, workspace, result)
    page.selectbox[1].set_value(label).run()
    for place, title in enumerate([tab.label for tab in page.tabs]):
        page.session_state["formula tab"] = title
        page.run()
        assert not page.exception
        assert not page.error
        assert page.tabs[place].children
    assert "EXP(" in page.code[-1].value


def test_a_pick_is_untested_until_it_is_evaluated_as_one_more_model(open_page, workspace, result):
    page = store_and_open(open_page, workspace, result)
    auc = result.comparison().metrics().query("model == 'gp' and metric == 'auc'").iloc[0]
    held_out = "{value:.3f} (95% interval {lower:.3f} to {upper:.3f})".format(**auc)
    assert any("never saw" in each.value and held_out in each.value for each in page.markdown)
    size = result.fitted("gp").front[1].size
    page.select_slider[0].set_value(size).run()
    assert f"{size} nodes" in page.subheader[0].value
    assert not any("never saw" in each.value for each in page.markdown)

    page.button[0].click().run()
    queued = workspace.studies(status="queued")[0].study
    assert (queued.split, queued.seed) == (result.study.split, result.study.seed)
    evaluated = run_study(result.dataset, queued)
    assert evaluated.fitted(f"gp at {size} nodes").formula_ == result.fitted("gp").picked(size).formula_
    assert all(notes["size"] <= size for notes in evaluated.fold_notes(f"gp at {size} nodes"))


def test_a_study_without_a_formula_says_what_to_do(open_page, workspace):
    logistic = run_study(table(), Study(models=(ModelChoice(name="logistic"),), split=SplitPlan(folds=2)))
    assert "train GP or DGP" in store_and_open(open_page, workspace, logistic).info[0].value


def test_a_function_is_drawn_between_its_operands():
    formula = Formula(trees.from_tokens(["sub", "ARG0", "mul", 2.0, "ARG3"]), 0, 1, 0, 0)
    nodes = tree_layout(formula, Encoding.learn(table().inputs).features)
    assert [(node["text"], node["depth"], node["row"], node["parent"]) for node in nodes] == [
        ("−", 0, 0.75, None),
        ("size", 1, 0, 0),
        ("×", 1, 1.5, 0),
        ("2", 2, 1, 2),
        ("shape is oval", 2, 2, 2),
    ]


def test_an_input_that_no_fold_uses_is_counted_too():
    notes = [{"inputs": ["b"]}, {"inputs": ["a", "b"]}]
    assert input_use(notes, ["a", "b", "c"]) == [("b", 2), ("a", 1), ("c", 0)]
