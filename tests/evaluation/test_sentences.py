import numpy as np
import pytest

from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.rule import Rule
from biopsybench.tables.examples import load_example
from biopsybench.tables.schema import Words
from tests.evaluation.made_up import compare, from_counts, series

TRUTH, SCORES, CATEGORY, FOLDS = series()


def text(answer):
    return " ".join([*answer.sentences, *answer.cautions])


def test_the_answer_in_a_biopsy_series():
    truth, category = from_counts({"3": (43, 7), "4": (467, 425)})
    scores = np.ones(942)
    scores[np.flatnonzero(truth == 0)[:116]] = scores[np.flatnonzero(truth)[:8]] = 0
    answer = compare(truth, {"gp": scores}, assessment=category).headline(Rule(threshold=0.5))
    assert answer.sentences[:3] == (
        "Among lesions sent to biopsy, at the stated threshold of 0.5, gp would have avoided biopsy for 116 of 510 "
        "benign lesions (95% interval 98 to 136) and missed 8 of 432 cancers (3 to 16).",
        "Of every 100 lesions spared, about 6 were malignant (3 to 12). "
        "That is over the 2 in 100 that BI-RADS allows for follow-up.",
        "On the same lesions, the radiologist's cut-off at category 4 would have spared 43 (31 to 57) and missed 7 "
        "(3 to 14). Of every 100 spared that way, about 14 were malignant (6 to 27).",
    )
    assert answer.sentences[3].startswith("Against that cut-off, gp spared 73 more (")
    assert "and missed 1 more (" in answer.sentences[3]
    assert answer.in_short.endswith("no. It would spare some biopsies, but too many of the spared were malignant.")


def test_the_default_is_the_main_model_at_the_readers_own_sensitivity():
    answer = compare(TRUTH, SCORES, assessment=CATEGORY, main="b").headline(intervals=False)
    assert answer.target == pytest.approx((CATEGORY[TRUTH] >= 4).mean())
    assert f"at the radiologist's own sensitivity of {answer.target:.1%}, b would" in answer.answer
    assert "(" not in text(answer)


def test_cytology_without_an_assessment_speaks_of_no_reader():
    comparison = compare(TRUTH, SCORES, schema={"scale": "fnac", "words": Words(reader="cytologist")})
    said = " ".join([text(comparison.headline()), *comparison.notes(), *comparison.verdicts()])
    assert "at a target sensitivity of 98%" in said
    assert not any(word in said for word in ("radiologist", "cytologist", "BI-RADS"))


def test_node_status_speaks_of_neither_cancers_nor_biopsies():
    comparison = compare(TRUTH, SCORES, schema={"words": load_example("rotterdam_nodes").schema.words})
    answer = comparison.headline()
    said = " ".join([text(answer), *answer.labels, *comparison.notes(), *comparison.at_prevalence(0.3)["sentence"]])
    assert "would have avoided node dissection for" in answer.answer
    assert not any(word in said.lower() for word in ("cancer", "biops", "benign", "lesion", "bi-rads", "2 in 100"))
    assert not answer.in_short


@pytest.mark.parametrize(
    ("cancers", "target", "warns"), [(19, 0.95, 1), (20, 0.95, 0), (49, None, 1), (50, None, 0), (99, 1, 1)]
)
def test_too_few_cancers_to_place_the_threshold(cancers, target, warns):
    truth = np.repeat([0, 1], [30, cancers])
    answer = compare(truth, {"a": np.arange(len(truth))}).headline(Rule(target), intervals=False)
    assert text(answer).count("too few cancers") == warns


def test_an_outcome_without_a_procedure_speaks_of_none():
    comparison = compare(TRUTH, SCORES, schema={"words": load_example("wpbc").schema.words})
    said = " ".join([text(comparison.headline()), *comparison.at_prevalence(0.3)["sentence"]])
    assert said.startswith("At a target sensitivity of 98%, a would have cleared")
    assert "went on to recurrence" in said
    assert not any(word in said for word in ("biops", "spared", "cancer"))


def test_a_dragged_threshold_is_called_exploratory():
    comparison = compare(TRUTH, SCORES)
    assert text(comparison.headline(Rule(threshold=0.2, exploratory=True))).count("exploratory") == 2
    assert "exploratory" not in text(comparison.headline(Rule(threshold=0.2)))


@pytest.mark.parametrize(
    ("missed", "spared", "ending"),
    [
        (0, 0, "spared no lesion at all."),
        (0, 20, "but the interval reaches over it."),
        (1, 999, "That is within the 2 in 100 that BI-RADS allows for follow-up."),
        (
            23,
            977,
            "about 2.3 were malignant (1.5 to 3.4). That is over the 2 in 100 that BI-RADS allows for follow-up.",
        ),
    ],
)
def test_the_risk_among_the_spared_beside_the_limit(missed, spared, ending):
    truth, scores = np.repeat([1, 0, 1, 0], [missed, spared, 5, 5]), np.repeat([0, 1], [missed + spared, 10])
    assert compare(truth, {"a": scores}).headline(Rule(threshold=1)).sentences[1].endswith(ending)


@pytest.mark.parametrize(
    ("missed", "spared", "exploratory", "said"),
    [
        (0, 0, False, "no. It would spare no benign lesion a biopsy."),
        (0, 1, False, "it may spare some biopsies, but it is not shown to be safe."),
        (0, 20, False, "it would spare some biopsies, but it is not shown to be safe."),
        (23, 977, False, "it would spare some biopsies, but it is not shown to be safe."),
        (40, 960, False, "no. It would spare some biopsies, but too many of the spared were malignant."),
        (0, 999, False, "it would spare some biopsies within the limit for follow-up. It missed 0 of 5 cancers."),
        (0, 999, True, "it would spare some biopsies, but it is not shown to be safe."),
        (5, 999, False, "it would spare some biopsies within the limit for follow-up. It missed 5 of 10 cancers."),
    ],
)
def test_the_short_answer_claims_only_what_the_whole_interval_supports(missed, spared, exploratory, said):
    truth, scores = np.repeat([1, 0, 1, 0], [missed, spared, 5, 5]), np.repeat([0, 1], [missed + spared, 10])
    answer = compare(truth, {"a": scores}).headline(Rule(threshold=1, exploratory=exploratory))
    assert answer.in_short == f"The short answer: {said}"


def test_the_short_answer_waits_for_the_intervals_and_names_a_reader_who_spares_as_many():
    comparison = compare(TRUTH, {"copy": CATEGORY}, assessment=CATEGORY)
    assert comparison.headline(Rule(threshold=4), intervals=False).in_short.endswith("pending.")
    truth, category = from_counts({"3": (40, 0), "4": (60, 50)})
    answer = compare(truth, {"copy": category.astype(int)}, assessment=category).headline(Rule(threshold=4))
    assert answer.in_short.endswith("not shown to be safe, or to spare more than the radiologist.")
    assert "Of every 100 spared that way, none were malignant (0 to 9)." in text(answer)


def test_a_gain_whose_interval_starts_at_none_is_not_promised():
    truth = np.repeat([0, 1], [1000, 30])
    answer = compare(truth, {"a": np.arange(1030)}).headline(Rule(sensitivity=1))
    assert answer.spared.lower == 0 < answer.spared.value
    assert answer.in_short.startswith("The short answer: it may spare some biopsies")


def test_the_answer_says_how_many_cancers_have_no_score():
    truth, scores = np.repeat([0, 1, 1], [500, 10, 30]), np.repeat([0, 1, np.nan], [500, 10, 30])
    answer = compare(truth, {"a": scores}).headline(Rule(threshold=1))
    assert answer.in_short.endswith("It missed 0 of 10 cancers.")
    assert "no score from a for 30 of 540 lesions, with 30 cancers among them." in answer.cautions[0]


def test_a_second_look_is_counted_against_her_alone():
    truth, category = from_counts({"3": (10, 1), "4": (30, 20), "5": (2, 40)})
    scores = np.ones(len(truth))
    for wanted, outcome, count in (("3", 0, 4), ("4", 0, 12), ("4", 1, 2), ("5", 1, 3)):
        scores[np.flatnonzero((category == wanted) & (truth == outcome))[:count]] = 0
    spared, missed = compare(truth, {"a": scores}, assessment=category).second_look_counts(Rule(threshold=1))
    assert (spared.value, missed.value) == pytest.approx((12, 2))


def test_a_category_that_no_lesion_keeps_has_no_row():
    truth, views = np.array([0, 0, 0, 1, 1]), {"assessment": list("14345"), "lesion": [1, 1, 2, 3, 4]}
    rates = compare(truth, {"a": np.arange(5)}, **views).category_rates()
    assert rates[["category", "n"]].to_numpy().tolist() == [["3", 1], ["4", 2], ["5", 1]]


def test_a_value_that_rounds_to_zero_has_no_sign_but_its_limits_keep_theirs():
    assert Estimate("", -0.0002, -0.0004, 0.0001).text("+.3f") == "+0.000 (-0.000 to +0.000)"


@pytest.mark.parametrize("selection", ["biopsied", "unknown", "all_assessed"])
def test_only_an_unselected_series_can_rank_a_model_above_the_reader(selection):
    comparison = compare(TRUTH, {"a": SCORES["a"]}, assessment=CATEGORY, schema={"selection": selection})
    (verdict,) = comparison.verdicts()
    assert ("a is better than the radiologist" in verdict) == (selection == "all_assessed")
    assert comparison.headline().answer.startswith("Among lesions sent") == (selection == "biopsied")
    assert comparison.verdicts("specificity_at_95") == []


def test_better_needs_the_adjusted_p_value_and_the_right_direction():
    near = SCORES["a"] + np.random.default_rng(1).normal(0, 1e-3, 600)
    comparison = compare(TRUTH, {"b": SCORES["b"], "a": SCORES["a"], "near": near})
    assert comparison.verdicts()[0].startswith("In AUC, a is better than b: +")
    assert comparison.verdicts("brier")[0].startswith("In Brier score, a is better than b: -")
    assert comparison.verdicts()[2].startswith("There is no clear difference in AUC between a and near")


def test_retraining_is_mentioned_once_and_only_for_cross_validation():
    for folds, times in ((FOLDS, 1), (1, 0)):
        assert " ".join(compare(TRUTH, SCORES, folds=folds).notes()).count("retraining") == times
