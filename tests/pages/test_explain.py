import json

import pandas as pd
import pytest

from biopsybench.jobs.run import run_study
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.dataset import Dataset
from tests.models.made_up import table

HOSTILE = "![size](http://example.invalid/a.png)"
VIEWS = {
    "logistic": "How does each input change the odds?",
    "c45": "Which questions does the tree ask?",
    "cbr": "Which stored cases is a case most like?",
    "msmt": "Where does a case lie between the two outcomes?",
    "entropy_network": "Which risk factors tell the most, alone and together?",
    "boosting": "How does its risk follow one input?",
}


@pytest.fixture(scope="module")
def result():
    plain = table()
    columns = [
        each.model_copy(update={"name": HOSTILE}) if each.name == "size" else each for each in plain.schema.columns
    ]
    cells = plain.cells.rename(columns={"size": HOSTILE}).drop(index=2)
    dataset = Dataset(cells, plain.schema.model_copy(update={"columns": tuple(columns)}))
    models = [ModelChoice(name=name, tune=name == "logistic") for name in VIEWS]
    return run_study(dataset, Study(models=models, split=SplitPlan(folds=2)))


@pytest.fixture
def explain(open_page, workspace, result):
    workspace.add_result(workspace.add_dataset(result.dataset), result, "Every view")
    return open_page("explain")


def box(page, label):
    return next(each for each in page.selectbox if each.label == label)


def test_every_model_has_its_importance_and_its_own_view(explain):
    assert "Which settings did tuning choose?" in [each.value for each in explain.header]
    for name, question in VIEWS.items():
        box(explain, "Model").set_value(name).run()
        assert not explain.exception and not explain.error
        assert explain.header[-1].value == question
        assert explain.markdown[0].value.startswith("It relies most on")
        assert not any(HOSTILE in each.value for each in [*explain.markdown, *explain.caption])


def test_a_case_is_not_among_its_own_similar_cases(explain, result):
    box(explain, "Model").set_value("cbr").run()
    explain.number_input[0].set_value(7).run()
    case, similar = (each.value for each in explain.dataframe)
    assert case.index.tolist() == [7]
    assert len(similar) == 10 and 7 not in similar.index
    pd.testing.assert_series_equal(similar["age"], result.dataset.inputs["age"][similar.index], check_names=False)
    explain.number_input[0].set_value(2).run()
    assert explain.info[0].value.startswith("Row 2 was left out")


def test_the_case_is_marked_at_its_distance_from_the_plane(explain, result):
    box(explain, "Model").set_value("msmt").run()
    (line,) = json.loads(explain.get("plotly_chart")[1].proto.spec)["layout"]["shapes"]
    assert line["x0"] == pytest.approx(result.fitted("msmt").locate(result.dataset.inputs[:1])[1][0])


def test_without_a_trained_model_the_page_says_what_to_do(open_page, workspace):
    assert "has finished yet" in open_page("explain").info[0].value
    outside = scores_as_study(table(), ["size"])
    workspace.add_result(workspace.add_dataset(outside.dataset), outside, "A vendor's scores")
    assert "no trained model" in open_page("explain").info[0].value
