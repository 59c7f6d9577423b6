from contextvars import copy_context
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from statsmodels.stats.contingency_tables import mcnemar

from biopsybench import InputError
from biopsybench.errors import Cancelled
from biopsybench.evaluation.bootstrap import UNWANTED
from biopsybench.evaluation.rule import Rule
from tests.evaluation.made_up import compare, from_counts, series

TRUTH, SCORES, CATEGORY, FOLDS = series()
COUNTS = ["tp", "fn", "tn", "fp"]


@pytest.fixture(scope="module")
def comparison():
    return compare(TRUTH, SCORES, assessment=CATEGORY, folds=FOLDS)


def thresholds(scores, truth, folds, target):
    """Try every threshold on the other folds, and give each case the highest that reaches the target."""
    chosen = np.empty(len(scores))
    for fold in set(folds):
        cancers = scores[truth & (folds != fold)]
        reaches = (cancers[:, None] >= cancers).mean(axis=0) >= target - 1e-12
        chosen[folds == fold] = cancers[reaches].max()
    return chosen


def counts(flagged, among=True):
    cells = (TRUTH & flagged, TRUTH & ~flagged, ~TRUTH & ~flagged, ~TRUTH & flagged)
    return [(cell & among).sum() for cell in cells]


HERS = (CATEGORY[TRUTH] >= 4).mean()
FLAGGED = SCORES["a"] >= thresholds(SCORES["a"], TRUTH, FOLDS, HERS)


@pytest.mark.parametrize("model", SCORES)
@pytest.mark.parametrize("target", [None, 0.5, 0.95, 1.0])
def test_each_fold_takes_its_threshold_from_the_others(comparison, model, target):
    expected = thresholds(SCORES[model], TRUTH, FOLDS, target or HERS)
    lines = comparison.predictions(Rule(target)).query("model == @model")
    assert list(lines["threshold"]) == list(expected)
    assert list(lines["flagged"]) == list(SCORES[model] >= expected)
    found = comparison.decisions(Rule(target), intervals=False).set_index("model").loc[model]
    assert list(found[COUNTS]) == counts(SCORES[model] >= expected)


def test_scores_in_one_fold_are_dealt_seeded_folds_that_keep_patients_whole():
    patient = np.arange(600) // 3
    lines = compare(TRUTH, {"a": SCORES["a"]}, patient=patient).predictions()
    assert lines["fold"].nunique() == 10
    assert (lines.groupby(patient)["fold"].nunique() == 1).all()
    assert list(lines["threshold"]) == list(thresholds(SCORES["a"], TRUTH, lines["fold"].to_numpy(), 0.98))


def test_the_threshold_for_new_cases_uses_every_score(comparison):
    threshold, cancers = comparison.threshold(Rule(0.95)), SCORES["a"][TRUTH]
    assert (cancers >= threshold).mean() >= 0.95 > (cancers > threshold).mean()


def test_a_stated_threshold_has_exact_intervals_and_tests(comparison):
    rule, flagged = Rule(threshold={"a": 0.2}), SCORES["a"] >= 0.2
    found, (tp, fn, tn, fp) = comparison.decisions(rule).iloc[0], counts(flagged)
    for name, (hits, others) in {
        "sensitivity": (tp, fn),
        "specificity": (tn, fp),
        "ppv": (tp, fp),
        "npv": (tn, fn),
    }.items():
        exact = binomtest(hits, hits + others).proportion_ci()
        assert list(found[[f"{name}_lower", f"{name}_upper"]]) == pytest.approx(exact)
    for row, among in zip(comparison.against_reader(rule).itertuples(), (TRUTH, ~TRUTH), strict=False):
        assert row.p_value == pytest.approx(mcnemar(pd.crosstab(flagged[among], CATEGORY[among] >= 4)).pvalue)


def test_a_chosen_threshold_is_chosen_again_in_every_draw():
    comparison = compare(TRUTH, SCORES, folds=FOLDS, bootstrap=100)
    drawn = []
    for rows in comparison.draws.unstratified().rows():
        scores, truth = SCORES["a"][rows], TRUTH[rows]
        drawn.append((scores < thresholds(scores, truth, FOLDS[rows], 0.9))[~truth].mean())
    found = comparison.decisions(Rule(0.9)).iloc[0]
    assert list(found[["specificity_lower", "specificity_upper"]]) == pytest.approx(np.quantile(drawn, [0.025, 0.975]))


def test_the_four_readings(comparison):
    table = comparison.birads().set_index(["model", "reading", "category"])[COUNTS]
    for category in range(2, 6):
        assert list(table.loc[("radiologist", "cutoff", str(category))]) == counts(category <= CATEGORY)
        assert list(table.loc[("a", "within", str(category))]) == counts(FLAGGED, category == CATEGORY)
        assert list(table.loc[("a", "at_least", str(category))]) == counts(FLAGGED, category <= CATEGORY)
    kept = SCORES["a"] >= thresholds(SCORES["a"], TRUTH & (CATEGORY == 4), FOLDS, HERS)
    after, before = counts((CATEGORY == 5) | (CATEGORY == 4) & kept), counts(CATEGORY >= 4)
    assert list(table.loc[("a", "second_look", "4")]) == after
    sensitivity, specificity = comparison.second_look().iloc[:2].itertuples()
    assert sensitivity.difference == pytest.approx((after[0] - before[0]) / TRUTH.sum())
    assert specificity.difference == pytest.approx((after[2] - before[2]) / (~TRUTH).sum())
    assert sensitivity.upper <= 0 <= specificity.lower


def test_a_model_never_downgrades_4c_or_5():
    truth, category = from_counts({"3": (5, 1), "4A": (9, 2), "4B": (6, 4), "4C": (2, 8), "5": (1, 9)})
    comparison, rule = compare(truth, {"a": np.zeros(len(truth))}, assessment=category), Rule(threshold=1)
    row = comparison.birads(rule).iloc[-1]
    assert list(row[["category", "downgraded", "tp", "fp"]]) == ["4A", "4A+4B", 17, 3]
    assert comparison.birads(rule, ["4A"]).iloc[-1]["tp"] == 21
    with pytest.raises(InputError, match="may not downgrade category 4C"):
        comparison.second_look(rule, ["4C"])


def test_cases_without_an_opinion_are_left_out_only_beside_the_reader():
    truth, category = from_counts({"0": (2, 1), "3": (5, 1), "4": (6, 6), "6": (0, 2)})
    scores = {"a": np.linspace(0, 1, 23)}
    comparison = compare(truth, scores, assessment=category)
    assert dict(comparison.metrics().groupby("model")["n"].first()) == {"a": 23, "radiologist": 18}
    assert {*comparison.pairs()["n"], *comparison.decisions()["n"], *comparison.metrics(assessed=True)["n"]} == {18}
    assert comparison.headline().cautions[-2].startswith("5 lesions have no graded assessment")
    assert list(comparison.predictions()["model"].value_counts()) == [23, 18]
    counted = comparison.counting_zero()
    assert list(counted.decisions().iloc[-1][COUNTS]) == [7, 1, 5, 8]
    assert list(counted.reader_points()["category"]) == ["3", "4"]
    assert set(comparison.decisions()["n"]) == {18}


def test_non_inferiority_goes_by_the_lower_limit(comparison):
    lower = comparison.against_reader().loc[0, "lower"]
    shown, not_shown = (comparison.against_reader(margin=step - lower).iloc[0] for step in (0.001, -0.001))
    assert shown["non_inferior"]
    assert not not_shown["non_inferior"]
    assert not_shown["sentence"].endswith("non-inferiority is not shown.")


def test_reclassification(comparison):
    for row in comparison.reclassification().itertuples():
        table = pd.crosstab(FLAGGED[row.truth == TRUTH], CATEGORY[row.truth == TRUTH] >= 4).to_numpy()
        assert [row.neither, row.reader_only, row.model_only, row.both] == list(table.ravel())
        assert row.net == pytest.approx((table[1, 0] - table[0, 1]) / table.sum() * (1 if row.truth else -1))


def test_every_cell_leads_to_its_cases(comparison):
    for row in comparison.birads(intervals=False).query("model != 'b'").itertuples():
        for cell in ("fn", "tn"):
            found = comparison.cases(model=row.model, cell=cell, category=row.category, reading=row.reading)
            assert len(found) == getattr(row, cell)
    assert list(comparison.cases(cell="fn").index) == list(np.flatnonzero(TRUTH & ~FLAGGED) + 1)
    spared = comparison.cases(cell="tn", reader_flagged=True)
    assert list(spared.index) == list(np.flatnonzero(~TRUTH & ~FLAGGED & (CATEGORY >= 4)) + 1)


def test_disagreements_say_who_was_right(comparison):
    found, differ = comparison.disagreements("a", "radiologist"), (CATEGORY >= 4) != FLAGGED
    assert list(found.index) == list(np.flatnonzero(differ) + 1)
    assert list(found["right"] == "a") == list((FLAGGED == TRUTH)[differ])
    assert list(found["flagged_by"] == "a") == list(FLAGGED[differ])


def test_subgroups_band_numbers_and_keep_the_missing(comparison):
    age = pd.Series(np.arange(600) // 10 + 20.0, comparison.rows.index).mask(lambda each: each == 79)
    table = comparison.subgroups(age).query("model == 'a'").set_index("group")
    assert list(table.index) == ["under 34", "34 to under 49", "49 to under 64", "64 or over", "(missing)"]
    assert list(table.loc["34 to under 49", COUNTS]) == counts(FLAGGED, age.between(34, 48))
    alone = compare(TRUTH[:140], {"a": SCORES["a"][:140]}).metrics().iloc[0]
    assert list(table.loc["under 34", ["auc", "auc_lower"]]) == pytest.approx([alone["value"], alone["lower"]])
    assert list(comparison.cases(groups=age, group="(missing)").index) == list(range(591, 601))
    with pytest.raises(InputError, match="at most 50 groups"):
        comparison.subgroups(age.astype(str))


def test_predictive_values_at_another_prevalence():
    truth, flagged = np.repeat([1, 0], [100, 100]), np.repeat([1, 0, 0, 1], [90, 10, 50, 50])
    row = compare(truth, {"a": flagged}).at_prevalence(0.1, Rule(threshold=1)).iloc[0]
    assert list(row[["ppv", "npv", "missed", "spared", "flagged"]]) == pytest.approx(
        [90 / 540, 450 / 460, 10, 450, 540]
    )
    # The usual interval for a likelihood ratio, on the log scale: 1.8 times exp(±1.96 × 0.1054).
    odds = np.array([1.464, 2.213]) / 9
    assert list(row[["ppv_lower", "ppv_upper"]]) == pytest.approx(odds / (1 + odds), abs=0.006)


@pytest.mark.parametrize(
    "ask",
    [
        lambda comparison: Rule(95),
        lambda comparison: Rule(threshold=np.nan),
        lambda comparison: comparison.at_prevalence(5),
        lambda comparison: comparison.against_reader(margin=0),
        lambda comparison: comparison.metrics((1, 0.9)),
        lambda comparison: comparison.headline(model="nobody"),
        lambda comparison: comparison.cases(cell="wrong"),
        lambda comparison: comparison.cytology_audit(),
        lambda comparison: comparison.sites(),
    ],
)
def test_a_bad_request_is_an_input_error(comparison, ask):
    with pytest.raises(InputError):
        ask(comparison)


def test_draws_that_are_no_longer_wanted_stop_and_leave_nothing_behind(comparison):
    unwanted, context = Event(), copy_context()
    unwanted.set()
    context.run(UNWANTED.set, unwanted)
    stopped = compare(TRUTH, SCORES, assessment=CATEGORY, folds=FOLDS)
    with pytest.raises(Cancelled):
        context.run(stopped.headline)
    assert stopped.headline().answer == comparison.headline().answer


def test_a_threshold_that_rests_on_few_cancers_says_why_its_intervals_are_wide(comparison):
    missed = np.sum(SCORES["a"][TRUTH] < comparison.threshold(Rule(0.98)))
    assert f"the {missed + 1} lowest-scoring cancers" in comparison.headline(Rule(0.98), intervals=False).cautions[0]
    assert "lowest-scoring" not in " ".join(comparison.headline(Rule(0.9), intervals=False).cautions)
