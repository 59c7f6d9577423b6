import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score, roc_curve

from tests.evaluation.made_up import compare, from_counts, metric, series

TRUTH, SCORES, CATEGORY, FOLDS = series()


@pytest.fixture(scope="module")
def comparison():
    return compare(TRUTH, SCORES, assessment=CATEGORY, folds=FOLDS)


def test_the_roc_curve_is_scikit_learns_and_the_reader_has_only_points(comparison):
    curves = comparison.roc()
    assert list(curves["model"].unique()) == ["a", "b"]
    for model, curve in curves.groupby("model"):
        alarms, found, thresholds = roc_curve(TRUTH, SCORES[model], drop_intermediate=False)
        np.testing.assert_allclose(curve.iloc[::-1, 1:], np.c_[found, 1 - alarms, thresholds], atol=1e-12)
    assert list(comparison.reader_points().query("usual")["category"]) == ["4"]


def test_long_and_mean_curves_keep_their_area():
    truth, scores, *_ = series(20_000)
    curves = compare(truth, {"long": scores["a"], "mean": list(scores.values())}).roc()
    areas = [roc_auc_score(truth, each) for each in scores.values()]
    for (_, curve), expected in zip(curves.groupby("model"), (areas[0], np.mean(areas)), strict=True):
        assert len(curve) <= 1001
        assert -np.trapezoid(curve["specificity"], curve["sensitivity"]) == pytest.approx(expected, abs=2e-4)


def test_bands_agree_with_the_table_of_metrics(comparison):
    expected = metric(comparison.metrics(), "a", "specificity_at_95")[["value", "lower", "upper"]]
    band, precision = (
        each.query("sensitivity == 0.95").iloc[0] for each in (comparison.roc_band(), comparison.precision_recall())
    )
    assert list(band.iloc[2:]) == pytest.approx(list(expected))
    found, alarms = 0.95 * TRUTH.sum(), (1 - expected["value"]) * (~TRUTH).sum()
    assert precision["ppv_lower"] < precision["ppv"] == pytest.approx(found / (found + alarms))


def test_calibration_bins_are_scikit_learns(comparison):
    observed, predicted = calibration_curve(TRUTH, SCORES["a"], n_bins=10, strategy="quantile")
    np.testing.assert_allclose(comparison.calibration(["a"])[["observed", "predicted"]], np.c_[observed, predicted])


@pytest.mark.parametrize("risk", [0.02, 0.1, 0.3])
def test_decision_curves(comparison, risk):
    table = comparison.decision_curve().query("threshold == @risk").set_index("model")
    decisions = {
        "b": SCORES["b"] >= risk,
        "radiologist": CATEGORY >= 4,
        "biopsy for all": True,
        "biopsy for none": False,
    }
    for name, flagged in decisions.items():
        expected = (TRUTH & flagged).mean() - (~TRUTH & flagged).mean() * risk / (1 - risk)
        assert table.loc[name, "net_benefit"] == pytest.approx(expected)
        assert table.loc[name, "net_benefit_lower"] <= expected <= table.loc[name, "net_benefit_upper"]
    cleared = ~decisions["b"]
    avoided = (cleared & ~TRUTH).mean() - (cleared & TRUTH).mean() * (1 - risk) / risk
    assert table.loc["b", "avoided"] == pytest.approx(100 * avoided)


def test_observed_rates_beside_those_that_birads_expects():
    truth, category = from_counts({"2": (13, 1), "3": (30, 1), "4": (427, 120), "5": (40, 305)})
    comparison = compare(truth, {"a": truth}, assessment=category)
    rates = comparison.category_rates()
    assert list(rates["verdict"]) == ["above", "unclear", "within", "below"]
    assert list(rates.loc[3, ["rate_lower", "rate_upper"]]) == pytest.approx(binomtest(305, 345).proportion_ci())
    assert comparison.category_note().startswith("These are only lesions sent to biopsy.")


def test_the_cytology_audit_counts_inadequate_smears_and_the_roc_does_not():
    truth, category = from_counts(
        {"C1": (10, 2), "C2": (70, 3), "C3": (12, 4), "C4": (7, 11), "C5": (1, 30), "": (3, 3)}
    )
    comparison = compare(truth, {"a": truth}, assessment=category, schema={"scale": "fnac"})
    assert {row.measure: (row.count, row.n) for row in comparison.cytology_audit().itertuples()} == {
        "Absolute sensitivity": (30, 50),
        "Complete sensitivity": (45, 50),
        "Specificity": (70, 100),
        "PPV of C3": (4, 16),
        "PPV of C4": (11, 18),
        "PPV of C5": (30, 31),
        "False-negative rate": (3, 50),
        "False-positive rate": (1, 100),
        "Inadequate rate": (12, 150),
        "Inadequate rate in cancers": (2, 50),
        "Suspicious rate": (34, 150),
    }
    assert list(comparison.decisions().iloc[-1][["tp", "fn", "tn", "fp"]]) == [45, 3, 70, 20]


def everything(comparison, intervals):
    names = ["decisions", "metrics", "pairs", "precision_recall", "calibration", "decision_curve"]
    names += ["birads", "against_reader", "second_look", "reclassification"] if comparison.reader else []
    groups = pd.Series(np.arange(len(comparison.rows)) % 2, comparison.rows.index)
    tables = [getattr(comparison, name)(intervals=intervals) for name in names]
    return [
        *tables,
        comparison.at_prevalence(0.1, intervals=intervals),
        comparison.subgroups(groups, intervals=intervals),
    ]


def test_the_quick_path_gives_the_same_estimates_and_no_limits(comparison):
    for quick, full in zip(everything(comparison, False), everything(comparison, True), strict=True):
        later = list(quick.filter(regex="lower$|upper$|^p_"))
        assert quick[later].query("index < 2").isna().all(axis=None)
        dropped = [*later, *quick.filter(["sentence", "non_inferior"])]
        pd.testing.assert_frame_equal(quick.drop(columns=dropped), full.drop(columns=dropped))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(16))
def test_tiny_and_ragged_data_give_tables_and_sentences_without_nan(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 12)
    shapes = {"a": size, "b": (2, size), "c": size}
    scores = {name: rng.choice([0, 0.2, 0.5, 1, np.nan], shape) for name, shape in shapes.items()}
    comparison = compare(
        np.r_[0, 1, rng.random(size - 2) < 0.5],
        scores | {"c": np.full(size, [0.5, np.nan][seed % 2])},
        assessment=rng.choice(["0", "3", "4", "5", "6"], size),
        patient=rng.integers(0, size, size) if seed % 3 else None,
        bootstrap=50,
    )
    comparison = comparison if seed % 4 else comparison.counting_zero()
    tables = [*everything(comparison, True), *comparison.files().values(), comparison.roc(), comparison.roc_band()]
    tables += [comparison.risk_distribution(), comparison.cases(), comparison.disagreements("a", "b")]
    sentences = [
        *comparison.notes(),
        *comparison.verdicts(),
        *(each for table in tables for each in table.get("sentence", [])),
    ]
    for answer in (comparison.headline(model=name) for name in comparison.names):
        sentences += [*answer.sentences, *answer.cautions]
    assert not [each for each in sentences if "nan" in each.replace("malignant", "") or "undefined" in each]
    for table in tables:
        for name in (each.removesuffix("_lower") for each in table.filter(like="_lower")):
            assert not (table[f"{name}_lower"] > table[f"{name}_upper"]).any()
