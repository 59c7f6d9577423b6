"""Mistakes that other tools have made, each with its right value worked by hand."""

import numpy as np
import pytest

from biopsybench import InputError, evaluate
from biopsybench.evaluation.rule import Rule
from tests.evaluation.made_up import compare, from_counts, metric, series

TIED = [0] * 5 + [1] * 5, {"t": [2, 3, 3, 4, 4, 3, 4, 4, 5, 5]}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("auc", 0.8),
        ("partial_auc_90", 0.3),
        ("partial_auc_90_mcclish", 0.6316),
        ("specificity_at_95", 0.3),
        ("specificity_at_95_achievable", 0.2),
    ],
)
def test_the_high_sensitivity_end_of_a_tied_curve(name, value):
    assert metric(evaluate(*TIED).metrics, "t", name)["value"] == pytest.approx(value, abs=5e-5)


def test_a_bad_score_is_not_flipped():
    result = evaluate([0, 0, 0, 1, 1, 1], {"backwards": [3, 5, 6, 1, 2, 4]})
    assert metric(result.metrics, "backwards", "auc")["value"] == pytest.approx(1 / 9)
    assert "may be reversed" in result.findings[0]
    assert any("may be reversed" in each for each in result.comparison.headline().cautions)


@pytest.mark.parametrize("coding", [("B", "M"), ("benign", "Malignant"), ("no", "yes"), (False, True), (0.0, 1.0)])
def test_malignant_is_the_positive_class(coding):
    result = evaluate([coding[each] for each in TIED[0]], TIED[1], bootstrap=0)
    assert metric(result.metrics, "t", "auc")["value"] == pytest.approx(0.8)


@pytest.mark.parametrize("coding", [(1, 2), ("left", "right"), (0, np.nan)])
def test_an_unknown_coding_is_not_guessed(coding):
    with pytest.raises(InputError, match="Give 1 for malignant and 0 for benign"):
        evaluate([coding[each] for each in TIED[0]], TIED[1])


def test_sensitivity_is_of_the_malignant_class_alone():
    truth, flagged = np.repeat([1, 0], [10, 90]), np.repeat([1, 0, 0, 1], [9, 1, 45, 45])
    found = compare(truth, {"a": flagged}).decisions(Rule(threshold=1)).iloc[0]
    assert (found["sensitivity"], found["specificity"]) == (0.9, 0.5)


def test_a_group_with_one_class_has_counts_and_no_specificity():
    truth, category = from_counts({"4": (10, 10), "5": (0, 7)})
    comparison = compare(truth, {"a": np.linspace(0, 1, 27)}, assessment=category)
    group = comparison.subgroups(comparison.rows["assessment"]).query("group == '5' and model == 'a'").iloc[0]
    assert list(group[["n", "tp", "fn", "tn", "fp", "sensitivity"]]) == [7, 7, 0, 0, 0, 1]
    assert group[["auc", "specificity", "specificity_lower"]].isna().all()
    assert "undefined" in group["note"]
    within = comparison.birads().query("reading == 'within' and category == '5'").iloc[0]
    assert within["tp"] == 7
    assert np.isnan(within["specificity"])


def test_a_missing_score_does_not_shift_the_pairing():
    truth, scores, *_ = series(100)
    with_gap = evaluate(truth, {"a": scores["a"], "b": np.r_[np.nan, scores["b"][1:]]})
    without = evaluate(truth[1:], {name: each[1:] for name, each in scores.items()})
    columns = ["difference", "lower", "upper", "p_value", "n"]
    assert list(with_gap.pairs.loc[0, columns]) == pytest.approx(list(without.pairs.loc[0, columns]))
    assert [metric(with_gap.metrics, each, "auc")["n"] for each in "ab"] == [100, 99]
    assert "Each pair is compared on its shared lesions: a and b on 99." in with_gap.findings


@pytest.mark.parametrize("spread", [0, 0.01])
def test_no_calibration_bin_is_nearly_empty(spread):
    rng = np.random.default_rng(0)
    comparison = compare(rng.random(101) < 0.1, {"a": np.r_[rng.normal(0.1, spread, 100), 0.9]})
    bins = comparison.calibration()
    assert bins["n"].min() >= 20
    assert bins["n"].sum() == comparison.risk_distribution()["count"].sum() == 101
    assert (bins["observed_lower"] <= bins["observed"]).all()
    assert (bins["observed"] < bins["observed_upper"]).all()


def test_scores_that_part_the_classes_still_have_an_interval():
    found = evaluate([0] * 8 + [1] * 5, {"a": np.linspace(0.1, 0.9, 13)}).metrics
    assert list(metric(found, "a", "auc")[["value", "lower", "upper"]]) == pytest.approx([1, 0.025 ** (1 / 5), 1])
    assert np.isnan(metric(found, "a", "calibration_slope")["value"])
