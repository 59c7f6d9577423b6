import numpy as np
import pytest

from biopsybench.errors import InputError
from biopsybench.studies.combine import combine
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from biopsybench.studies.results import run_study
from tests.studies.tables import made_dataset, signal


def logistic(dataset, seed=0, **split):
    return run_study(
        dataset, Study(models=choose_models(["logistic"]), split=SplitPlan(**{"folds": 3, **split}), seed=seed)
    )


def test_an_empty_cell_is_a_case_without_a_score():
    result = scores_as_study(made_dataset([0, 1, 0, 1], vendor=[0.1, np.nan, 0.3, 0.8]), ["vendor"], {"vendor": 0.5})
    assert result.predictions[["row", "truth", "score"]].to_numpy().tolist() == [[1, 0, 0.1], [3, 0, 0.3], [4, 1, 0.8]]
    assert result.rule.threshold_for("vendor") == 0.5
    assert result.trained == []


def test_a_word_among_the_scores_is_named_with_its_row():
    with pytest.raises(InputError, match="Row 3 gives vendor as 'high'"):
        scores_as_study(made_dataset([0, 1, 0], vendor=["0.1", "0.9", "high"]), ["vendor"])


def test_studies_of_the_same_cases_are_paired_whatever_their_seeds_and_repeats():
    dataset = signal()
    others = {"again": logistic(dataset, seed=1, repeats=2), "vendor": scores_as_study(dataset, ["noise"])}
    combined = combine(logistic(dataset), others)
    assert combined.labels == ["logistic", "logistic (again)", "noise"]
    pairs = combined.comparison().pairs().query("metric == 'auc'").set_index(["model_a", "model_b"])
    assert abs(pairs.loc[("logistic", "logistic (again)"), "difference"]) < 0.03
    assert pairs.loc[("logistic", "noise"), "lower"] > 0.2


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda: logistic(signal(100)), "it has 100 rows, and this one has 120"),
        (lambda: logistic(signal(seed=1)), "its values of strong differ"),
        (lambda: logistic(signal(), kind="holdout"), "it held out other cases"),
    ],
)
def test_other_cases_are_refused_with_the_reason(other, reason):
    with pytest.raises(InputError, match=reason):
        combine(logistic(signal()), {"other": other()})
