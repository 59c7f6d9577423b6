import numpy as np
import pytest

from biopsybench.errors import InputError
from biopsybench.jobs.run import run_study
from biopsybench.studies.combine import combine
from biopsybench.studies.joining import ROW_NUMBER, identifiers, join_scores
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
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


KEY = b"k" * 32


def joined(study_rows, score_rows, matches):
    dataset = build_dataset(read_table(study_rows.encode(), "study.csv"), key=KEY)
    return join_scores(dataset, read_table(score_rows.encode(), "scores.csv"), matches, ["vendor"], KEY)


STUDY = "patient id,age,outcome\n007,50,benign\nP2,61,malignant\nP3,45,benign\nP4,70,malignant\n"


def test_scores_find_their_cases_through_pseudonyms_in_any_order_and_spelling():
    found = joined(STUDY, "case;vendor\np4;0,9\nP9;0,5\n7;0,1\nP2;0,7\n", {"patient id": "case"})
    np.testing.assert_array_equal(found.scores["vendor"], [0.1, 0.7, np.nan, 0.9])
    assert [finding[:22] for finding in found.findings] == ["1 of the file's 4 rows", "1 of the study's 4 row"]


def test_a_second_readers_categories_join_in_their_order():
    found = joined(STUDY, "row,vendor\n1,3\n2,4b\n3,4A\n4,0\n", {ROW_NUMBER: "row"})
    np.testing.assert_array_equal(found.scores["vendor"], [3, 4.2, 4.1, np.nan])


@pytest.mark.parametrize("scores", [[3, 3.5, 4, 5], [0, 0.3, 1, 1], [0, 1, 0, 1]])
def test_computed_scores_stay_numbers_though_named_after_birads(scores):
    text = "row,birads score\n" + "".join(f"{row},{score}\n" for row, score in enumerate(scores, 1))
    study, table = build_dataset(read_table(STUDY.encode(), "study.csv"), key=KEY), read_table(text.encode(), "new.csv")
    found = join_scores(study, table, {ROW_NUMBER: "row"}, ["birads score"], KEY)
    assert (found.scores["birads score"].tolist(), found.findings) == (scores, [])


def test_a_case_number_that_groups_nothing_can_be_joined_on():
    study = "CaseID,age,outcome\n" + "".join(f"{40 - row},{50 + row % 7},{row % 2}\n" for row in range(30))
    assert identifiers(build_dataset(read_table(study.encode(), "study.csv"), key=KEY)) == ["CaseID", ROW_NUMBER]
    found = joined(study, "id,vendor\n39,0.2\n40,0.1\n", {"CaseID": "id"})
    assert found.scores["vendor"].dropna().to_dict() == {1: 0.1, 2: 0.2}


def test_scores_join_on_the_row_number():
    found = joined(STUDY, "row,vendor\n4,0.9\n1,0.1\n2,0.7\n3,0.2\n", {ROW_NUMBER: "row"})
    assert found.scores["vendor"].tolist() == [0.1, 0.7, 0.2, 0.9]


@pytest.mark.parametrize(
    ("study_rows", "score_rows", "message"),
    [
        (STUDY, "case,vendor\nP2,0.1\nP2,0.2\nP3,0.3\n", "Row 1 of the file has the identifier of another row"),
        (STUDY, "case,vendor\nQ1,0.1\nQ2,0.2\n", "No identifier in this file"),
        (STUDY + "P2,62,benign\n", "case,vendor\nP2,0.1\nP3,0.2\n", "Row 2 of the study's data shares its identifier"),
    ],
)
def test_a_join_that_could_misplace_a_score_is_refused(study_rows, score_rows, message):
    with pytest.raises(InputError, match=message):
        joined(study_rows, score_rows, {"patient id": "case"})


@pytest.mark.parametrize("scores_first", [False, True])
def test_scores_made_elsewhere_are_judged_on_the_held_out_cases_alone(mammographic, scores_first):
    parts = [logistic(mammographic, kind="holdout"), scores_as_study(mammographic, ["age"])]
    alone = parts[0].comparison().decisions(intervals=False).set_index("model")
    first, second = reversed(parts) if scores_first else parts
    found = combine(first, {"other": second}).comparison().decisions(intervals=False).set_index("model")
    assert set(found["n"]) == set(alone["n"])
    assert found.loc[alone.index].equals(alone)


def test_two_hold_outs_that_differ_cannot_meet_through_scores_made_elsewhere():
    others = {f"seed {seed}": logistic(signal(), seed, kind="holdout") for seed in (0, 1)}
    with pytest.raises(InputError, match=r"'seed 1' cannot .* held out other cases"):
        combine(scores_as_study(signal(), ["noise"]), others)
