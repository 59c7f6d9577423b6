import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from biopsybench.errors import InputError
from biopsybench.jobs.run import run_study
from biopsybench.studies.learning import describe_learning, learning_curve, learning_study
from biopsybench.studies.splits import thinned
from tests.studies.tables import made_dataset, signal


def test_a_share_keeps_whole_patients_of_both_outcomes_and_lies_within_a_larger_one():
    woman = np.arange(200) // 2
    cases = made_dataset(woman < 20, {"id": "patient"}, id=woman, x=np.zeros(200)).cases
    rows = np.arange(20, 200)
    small, large = (thinned(cases, rows, share, seed=1) for share in (0.2, 0.5))
    assert set(small) < set(large) < set(rows)
    assert set(np.bincount(woman[small])) == {0, 2}
    assert cases["truth"].iloc[small].value_counts().to_dict() == {0: 32, 1: 4}


def test_the_curve_is_held_out_and_rises_where_cases_are_scarce():
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    dataset = made_dataset(truth, **{f"x{place}": rng.normal(0.35 * truth) for place in range(30)})
    result = run_study(dataset, learning_study(dataset, "logistic"))
    curve = learning_curve(result)
    assert curve["cases"].tolist() == [28, 54, 90, 126, 180]
    for point in curve.itertuples():
        scored = result.predictions.query("model == @point.model")
        assert len(scored) == 200 and point.lower < point.value < point.upper
        assert point.value == pytest.approx(roc_auc_score(scored["truth"], scored["score"]))
    assert curve["value"].iloc[-1] > curve["value"].iloc[0] + 0.03
    assert f"by {curve['value'].iloc[-1] - curve['value'].iloc[2]:+.3f} (" in describe_learning(result)
    assert result.trained == ["logistic on 100%"]


def test_too_few_cases_are_refused():
    with pytest.raises(InputError, match="too few cases"):
        learning_study(signal(rows=24), "logistic")
