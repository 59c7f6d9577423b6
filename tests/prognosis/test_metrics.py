import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sksurv import metrics as sksurv
from statsmodels.duration.survfunc import survdiff

from biopsybench.errors import InputError
from biopsybench.evaluation.bootstrap import Draws
from biopsybench.prognosis import wording
from biopsybench.prognosis.groups import BAD, GOOD, good_and_bad, thirds
from biopsybench.prognosis.metrics import Horizon, auc, brier, concordance, standard_error, uno_concordance
from biopsybench.prognosis.survival import FollowUp
from biopsybench.tables.examples import load_example
from biopsybench.tables.schema import Column
from tests.models.made_up import as_dataset
from tests.prognosis.made_up import cohort, compared, records, true_curves


def all_metrics(follow_up, risk, years=5):
    horizon, free = Horizon(follow_up, years), true_curves(risk)[:, years - 1]
    return [concordance(follow_up, risk), uno_concordance(horizon, risk), auc(horizon, risk), brier(horizon, free)]


def test_a_higher_risk_goes_with_an_earlier_event():
    follow_up, risk = FollowUp([2, 4, 6, 8], [1, 1, 0, 1]), np.array([0.9, 0.6, 0.7, 0.1])
    assert [concordance(follow_up, each).value for each in (risk, -risk)] == pytest.approx([0.8, 0.2])


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(0, 3)), min_size=1, max_size=12))
def test_concordance_counts_every_pair_whatever_the_ties(cases):
    pairs = [
        (np.sign(first - second) + 1) / 2
        for time, event, first in cases
        for later, also, second in cases
        if event and (later > time or (later == time and not also))
    ]
    time, event, risk = np.array(cases).T
    expected = np.mean(pairs) if pairs else np.nan
    assert concordance(FollowUp(time, event), risk).value == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("years", [1, 5, 10])
def test_the_metrics_are_scikit_survivals(years):
    follow_up, risk = cohort(years)
    y, free = records(follow_up, later=1e-6), true_curves(risk)[:, years - 1]
    expected = [
        sksurv.concordance_index_censored(follow_up.event, follow_up.time, risk)[0],
        sksurv.concordance_index_ipcw(y, y, risk, tau=years + 1e-7)[0],
        sksurv.cumulative_dynamic_auc(y, y, risk, [years])[1],
        sksurv.brier_score(y, y, free, [years])[1][0],
    ]
    assert [each.value for each in all_metrics(follow_up, risk, years)] == pytest.approx(expected, abs=1e-10)


def test_a_trial_that_stops_at_the_horizon_can_be_judged_there():
    follow_up, risk = cohort()
    stopped = FollowUp(follow_up.time.clip(max=5), follow_up.event & (follow_up.time <= 5))
    whole, cut = ([each.value for each in all_metrics(each, risk)[1:]] for each in (follow_up, stopped))
    assert cut == pytest.approx(whole)


def test_the_influence_is_what_leaving_a_case_out_shows():
    follow_up, risk = cohort(cases=1500)
    found = all_metrics(follow_up, risk)
    for case in range(25):
        others = np.arange(len(risk)) != case
        moved = [
            a.value - b.value for a, b in zip(found, all_metrics(follow_up.among(others), risk[others]), strict=True)
        ]
        assert [each.influence[case] for each in found] == pytest.approx(moved, rel=0.02, abs=3e-6)


def test_the_standard_errors_are_those_of_a_bootstrap():
    follow_up, risk = cohort()
    patients = np.arange(len(risk))
    draws = [
        [each.value for each in all_metrics(follow_up.among(rows), risk[rows])]
        for rows in Draws(patients, count=500).rows()
    ]
    errors = [standard_error(each.influence, patients) for each in all_metrics(follow_up, risk)]
    assert errors == pytest.approx(np.std(draws, axis=0), rel=0.1)


def test_neither_repeats_nor_copies_of_a_patient_narrow_an_interval():
    follow_up, risk = cohort()
    thrice = np.tile(np.arange(len(risk)), 3)
    once, *others = (
        each.metrics(5)[["value", "lower", "upper"]].to_numpy()
        for each in (
            compared(follow_up, {"a": risk}),
            compared(follow_up, {"a": risk}, repeats=4),
            compared(follow_up.among(thrice), {"a": risk[thrice]}, patients=thrice),
        )
    )
    np.testing.assert_allclose(others, [once, once])


def test_pairs_share_their_cases_and_only_a_clear_difference_is_called_better():
    follow_up, risk = cohort()
    gappy = np.where(np.arange(len(risk)) < 20, np.nan, risk)
    comparison = compared(follow_up, {"reversed": -risk, "true": risk, "copy": gappy})
    pairs = comparison.pairs()
    assert pairs["n"].tolist() == [280] * 3
    assert pairs.iloc[2][["difference", "lower", "upper", "p_adjusted"]].tolist() == [0, 0, 0, 1]
    assert pairs["p_adjusted"][0] == pytest.approx(3 * pairs["p_value"][0], rel=1e-6, abs=0)
    verdicts = wording.verdicts(comparison)
    assert "true is better than reversed: +" in verdicts[0]
    assert "no clear difference in concordance between true and copy" in verdicts[2]
    assert "reversed ranks worse than chance" in " ".join(wording.cautions(comparison))
    assert "Left out 20 cases" in " ".join(wording.notes(comparison))


def test_the_kaplan_meier_curve_is_rs_and_ends_with_the_follow_up(from_r):
    target = load_example("wpbc").target
    curve = FollowUp(target["time"], target["event"]).curve([1, 2, 5, 11])
    np.testing.assert_allclose(curve[["free", "free_lower", "free_upper"]][:3], from_r[["value", "lower", "upper"]][:3])
    assert curve["at_risk"][2] == (target["time"] >= 5).sum()
    assert curve.iloc[3].isna().tolist() == [False, False, True, True, True]


def test_good_and_bad_are_split_at_even_odds_and_tested_as_statsmodels_does():
    follow_up, risk = cohort()
    comparison, bad = compared(follow_up, {"a": risk}), true_curves(risk)[:, 2] < 0.5
    groups = good_and_bad(comparison, "a", 3)
    assert (groups.free(GOOD).n, groups.free(BAD).n) == ((~bad).sum(), bad.sum())
    assert groups.free(GOOD).lower > 0.5 > groups.free(BAD).upper
    odd = np.arange(len(risk)) % 2 == 1
    assert follow_up.log_rank(odd) == pytest.approx(survdiff(follow_up.time, follow_up.event, odd)[1])


def test_a_model_that_tells_nobody_apart_has_one_group():
    follow_up, risk = cohort()
    comparison = compared(follow_up, {"flat": 0 * risk})
    headline = wording.headline(comparison, 5)
    assert headline.answer.startswith("In 50 (95% interval 50 to 50) of 100 pairs")
    assert "gave every patient a good prognosis" in headline.sentences[0]
    assert list(thirds(comparison, "flat")) == ["Middle third"]
    comparison.curves["flat"][0, :, 4] = np.resize([0.49, 0.52], len(risk))  # as two folds' own curves would be
    assert list(good_and_bad(comparison, "flat", 5).members) == [GOOD]


@pytest.mark.parametrize(
    ("unit", "last", "years"),
    [("days", 1825, 5), ("days", 1826, 5), ("weeks", 260, 5), ("days", 1824, 1824 / 365.25), ("months", 61, 61 / 12)],
)
def test_follow_up_that_stops_at_five_calendar_years_reaches_them(unit, last, years):
    values = {"outcome": np.array([True, False, False]), "time": np.array([last - 1, last, last])}
    time = as_dataset(values, [Column(name="time", role="time", kind="number", unit=unit)]).target["time"]
    assert time[0] < time[1] == time[2] == years


def test_no_horizon_lies_past_the_follow_up():
    follow_up, risk = cohort()
    comparison = compared(FollowUp(follow_up.time.clip(max=3.5), follow_up.event), {"a": risk})
    assert (comparison.horizons, comparison.usual_horizon) == ([1, 2, 3], 3)
    np.testing.assert_allclose(comparison.free("a", 2.5)[0], true_curves(risk)[:, 1:3].mean(axis=1))
    with pytest.raises(InputError, match=r"from 1 to 3\.5 years"):
        comparison.metrics(5)


@pytest.mark.slow
def test_the_intervals_cover_the_truth():
    truth = np.array([each.value for each in all_metrics(*cohort(10**6, 300_000))])
    tables = [
        compared(follow_up, {"a": risk}).metrics(5) for follow_up, risk in (cohort(seed, 200) for seed in range(1000))
    ]
    covered = np.mean([(each["lower"] <= truth) & (truth <= each["upper"]) for each in tables], axis=0)
    print("Coverage:", covered)
    assert covered == pytest.approx([0.95] * 4, abs=0.02)
