import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve
from statsmodels.stats.multitest import multipletests

from biopsybench import InputError, evaluate
from biopsybench.evaluation.bootstrap import Draws
from biopsybench.evaluation.labels import metric_help, metric_label
from biopsybench.evaluation.roc import auc
from tests.evaluation.made_up import compare, metric, series

some_scores = st.lists(st.integers(0, 12), min_size=1, max_size=30)


@given(some_scores, some_scores, st.sampled_from([0.5, 0.8, 0.9, 0.95]))
def test_ranking_metrics_agree_with_scikit_learn(benign, malignant, level):
    truth, scores = np.repeat([0, 1], [len(benign), len(malignant)]), np.array(benign + malignant)
    found = compare(truth, {"a": scores}).metrics((level, 1), level, intervals=False)["value"]
    alarms, sensitivities, _ = roc_curve(truth, scores, drop_intermediate=False)
    assert found[0] == pytest.approx(roc_auc_score(truth, scores)) == auc(truth, scores)
    assert found[2] == pytest.approx(roc_auc_score(1 - truth, -scores, max_fpr=1 - level))
    assert found[4] == pytest.approx(1 - alarms[sensitivities >= level - 1e-12].min())
    assert found[5] == pytest.approx(average_precision_score(truth, scores))


def test_a_range_that_stops_short_of_full_sensitivity():
    # The curve runs straight from specificity 0.2 at sensitivity 1, through 0.6 at 0.8, to 1 at 0.4.
    tied = compare([0] * 5 + [1] * 5, {"t": [2, 3, 3, 4, 4, 3, 4, 4, 5, 5]}).metrics((0.6, 0.8), 0.975)
    assert metric(tied, "t", "partial_auc_60_80")["value"] == pytest.approx(0.7)
    assert metric(tied, "t", "partial_auc_60_80_mcclish")["value"] == pytest.approx((1 + 0.4 / 0.7) / 2)
    assert metric(tied, "t", "specificity_at_97.5")["value"] == pytest.approx(0.25)
    assert metric_label("partial_auc_60_80_mcclish") == "Partial AUC, sensitivity 60% to 80% (McClish)"


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (0.05, 0), (6, 0), (-1, 0), (1, -9), (4, 6)])
def test_calibration_agrees_with_statsmodels_however_wrong_the_scores(stretch, shift):
    truth, scores, *_ = series()
    risks = expit(stretch * logit(scores["a"]) + shift).clip(1e-15, 1 - 1e-15)
    found, odds = compare(truth, {"a": risks}).metrics(intervals=False), logit(risks)
    slope = sm.Logit(truth, sm.add_constant(odds)).fit(disp=False).params[1]
    assert metric(found, "a", "calibration_slope")["value"] == pytest.approx(slope, rel=1e-4)
    intercept = metric(found, "a", "calibration_intercept")["value"]
    assert expit(odds + intercept).mean() == pytest.approx(truth.mean(), abs=1e-5)


def test_only_probabilities_are_judged_as_probabilities():
    truth, scores, category, _ = series(100)
    found = evaluate(truth, {"risk": scores["a"], "grade": category, "call": scores["a"] > 0.5}).metrics
    assert list(found.query("metric == 'brier'")["model"]) == ["risk"]
    assert all(metric_help(name) for name in found["metric"])


def test_the_bootstrap_is_what_resampling_rows_would_give():
    truth, scores, *_ = series(500)
    comparison = compare(truth, scores, patient=np.arange(500) // 2, bootstrap=100)
    rows = list(comparison.draws.rows())
    a, b = (np.array([roc_auc_score(truth[each], values[each]) for each in rows]) for values in scores.values())
    found = metric(comparison.metrics(), "b", "auc")
    normal = expit(
        logit(found["value"]) + np.array([-1.96, 1.96]) * b.std(ddof=1) / found["value"] / (1 - found["value"])
    )
    both = [*np.quantile(b, [0.025, 0.975]), *normal]
    assert [found["lower"], found["upper"]] == pytest.approx([min(both), max(both)], abs=1e-5)
    assert list(comparison.pairs().loc[0, ["lower", "upper"]]) == pytest.approx(np.quantile(a - b, [0.025, 0.975]))


def test_draws_pick_whole_patients_evenly_and_keep_the_strata():
    draws = Draws(np.array([7, 7, 3, 9, 9, 4, 5]), np.array([0, 1, 1, 0, 0, 0, 0]), count=4000)
    picked = np.array([np.bincount(rows, minlength=7) for rows in draws.rows()])
    assert (picked[:, 0] == picked[:, 1]).all()
    assert (picked[:, [0, 2]].sum(axis=1) == 2).all()
    assert picked.mean(axis=0) == pytest.approx(1, abs=0.05)
    assert picked[:, 5].var() == pytest.approx(2 / 3, abs=0.05)


def test_thirty_copies_of_a_repeat_give_the_intervals_of_one():
    truth, scores, category, folds = series(200)
    options = {"assessment": category, "folds": folds, "patient": np.arange(200) // 2, "bootstrap": 200}
    one, thirty = (compare(truth, {"a": np.tile(scores["a"], (copies, 1))}, **options) for copies in (1, 30))
    columns = ["value", "lower", "upper", "n"]
    np.testing.assert_allclose(one.metrics()[columns], thirty.metrics()[columns], rtol=1e-5)
    for table in ("decisions", "birads", "against_reader", "calibration", "decision_curve"):
        pd.testing.assert_frame_equal(getattr(one, table)(), getattr(thirty, table)())


def test_repeats_are_averaged_and_their_spread_is_shown():
    truth, scores, *_ = series(200)
    found = metric(compare(truth, {"a": list(scores.values()), "once": scores["a"]}).metrics(), "a", "auc")
    areas = [roc_auc_score(truth, each) for each in scores.values()]
    expected = [np.mean(areas), min(areas), max(areas), np.std(areas, ddof=1)]
    assert list(found[["value", "repeat_min", "repeat_max", "repeat_sd"]]) == pytest.approx(expected)


def test_copies_of_a_patient_narrow_no_interval():
    truth, scores, category, _ = series(300)
    once = compare(truth, scores, assessment=category)
    thrice = compare(
        truth.repeat(3),
        {name: each.repeat(3) for name, each in scores.items()},
        assessment=category.repeat(3),
        patient=np.arange(300).repeat(3),
    )
    for table, name in (("metrics", ""), ("pairs", ""), ("category_rates", "rate_"), ("reader_points", "specificity_")):
        widths = [
            (each[f"{name}upper"] - each[f"{name}lower"]) for each in (getattr(c, table)() for c in (once, thrice))
        ]
        assert (widths[1] / widths[0]).between(0.9, 1.2).all(), table


def test_views_of_a_lesion_get_one_score_their_mean():
    comparison = compare([1, 1, 0, 0, 0], {"a": [0.9, 0.1, 0.6, 0.2, 0.7]}, lesion=[0, 0, 1, 1, 2])
    assert list(metric(comparison.metrics(), "a", "auc")[["value", "n"]]) == [0.5, 3]
    assert list(comparison.predictions()["score"]) == pytest.approx([0.5, 0.5, 0.4, 0.4, 0.7])
    assert "The 5 rows are 3 lesions. Each has one score, its rows' mean." in comparison.notes()


def test_holm_runs_within_each_metric_and_agrees_with_the_interval():
    truth, scores, category, _ = series(150)
    pairs = evaluate(truth, {**scores, "c": category, "same": scores["a"]}).pairs
    for _, family in pairs.groupby("metric"):
        assert list(family["p_adjusted"]) == pytest.approx(multipletests(family["p_value"], method="holm")[1])
    assert (pairs.query("model_a == 'a' and model_b == 'same'")["p_value"] == 1).all()
    significant = pairs[pairs["p_value"] < 0.049]
    assert len(significant)
    assert (significant["lower"] * significant["upper"] > 0).all()


def test_the_seed_fixes_the_result_and_other_models_do_not_move_it():
    truth, scores, *_ = series(200)
    alone, beside, reseeded = (
        evaluate(truth, given, random_state=seed).metrics.query("model == 'a'")
        for given, seed in (({"a": scores["a"]}, 1), (scores, 1), (scores, 2))
    )
    pd.testing.assert_frame_equal(alone, beside)
    assert not alone.equals(reseeded)


def test_without_a_bootstrap_only_delong_gives_an_interval():
    result = evaluate(*series(100)[:2], bootstrap=0)
    for table in (result.metrics, result.pairs):
        assert set(table.dropna(subset="lower")["metric"]) == {"auc"}


@pytest.mark.parametrize(
    ("truth", "scores", "options", "message"),
    [
        ([1, 1], {"a": [1, 2]}, {}, "only one class"),
        ([], {"a": []}, {}, "only one class, or none"),
        ([0, 1], {}, {}, "by name"),
        ([0, 1], [1, 2], {}, "by name"),
        ([0, 1], {"a": [1, 2, 3]}, {}, "there are 2 cases"),
        ([0, 1], {"a": [[0.9, 0.1], [0.2, 0.8]]}, {}, "one value for each case"),
        ([0, 1], {"a": [1, "high"]}, {}, "not a number"),
        ([0, 1], {"a": [1, np.inf]}, {}, "infinite"),
        ([0, 1], {"a": [1, 2]}, {"patients": [1]}, "patients has shape"),
        ([0, 1], {"a": [1, 2]}, {"bootstrap": -1}, "draws"),
    ],
)
def test_bad_input_is_named(truth, scores, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(truth, scores, **options)


@pytest.mark.parametrize("lesions_each", [1, 3])
def test_the_auc_alone_is_that_of_the_table(lesions_each):
    truth, scores, *_ = series()
    comparison = compare(truth, scores, patient=np.arange(len(truth)) // lesions_each)
    alone, row = comparison.auc("b"), metric(comparison.metrics(), "b", "auc")
    assert [alone.value, alone.lower, alone.upper, alone.n] == row[["value", "lower", "upper", "n"]].tolist()
