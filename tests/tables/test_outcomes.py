import shlex

import pytest
from sklearn.datasets import load_breast_cancer

from biopsybench.errors import InputError
from biopsybench.tables.choices import OpenQuestion
from tests.tables.made_up import as_csv, column, dataset_of, dataset_with, finding, rows_with

THREE = {"diagnosis": ["benign", "malignant", "benign", "high risk"]}
FOLLOW_UP = {"diagnosis": None, "months": [12, 30.5, 60], "recurrence": ["no", "yes"]}


@pytest.mark.parametrize(
    ("name", "benign", "malignant"),
    [
        ("class", 2, 4),
        ("Dx", "B", "M"),
        ("severity", "0.0", "1.0"),
        ("is_cancer", "FALSE", "TRUE"),
        ("Malignant?", "no", "Yes"),
        ("Benign", 1, 0),
        ("final path", "Benign.", "MALIGNANT"),
        ("Histology", "Fibroadenoma", "DCIS"),
        ("Dignität", "gutartig", "bösartig"),
    ],
)
def test_malignant_is_positive_in_every_known_coding(name, benign, malignant):
    dataset = dataset_with({"diagnosis": None, name: [benign, malignant]})
    assert dataset.target[:2].tolist() == [0, 1]
    assert "counts as malignant" in finding(dataset, "The outcome is").message


def test_scikit_learns_wdbc_has_malignant_as_zero():
    frame = load_breast_cancer(as_frame=True).frame
    for target in (frame["target"], 1 - frame["target"]):
        assert dataset_of(frame.assign(target=target).to_csv()).target.sum() == 212


@pytest.mark.parametrize("values", [[1, 2], [0, 1, 2], ["A", "C"], ["B", "M", "N"], [-1, 1]])
def test_an_unknown_coding_is_a_question(values):
    with pytest.raises(OpenQuestion, match=r"--positive.*--negative"):
        dataset_with({"diagnosis": values})


@pytest.mark.parametrize(
    ("choices", "rows", "positives"),
    [
        ({"meanings": {"High Risk": "positive"}}, 40, 20),
        ({"meanings": {"high risk": "negative", "absent": "positive"}}, 40, 10),
        ({"meanings": {"high risk": "leave out"}}, 30, 10),
        ({"positive": ["malignant"], "negative": ["benign"]}, 30, 10),
        ({"positive": ["malignant", "high risk"]}, 40, 20),
        ({"negative": ["benign", "high risk"]}, 40, 10),
    ],
)
def test_a_third_outcome_is_counted_as_answered(choices, rows, positives):
    dataset = dataset_with(THREE, **choices)
    assert (len(dataset.target), dataset.target.sum()) == (rows, positives)


def test_the_command_lines_own_advice_answers_its_question(run_cli, tmp_path):
    (file := tmp_path / "cases.csv").write_text(as_csv(rows_with(THREE)))
    asked = run_cli("inspect", file)
    assert (asked.returncode, asked.stdout) == (2, "")
    assert "'high risk' (10 rows)" in asked.stderr
    answered = run_cli("inspect", file, *shlex.split(asked.stderr.split("add ")[1].split(".")[0]))
    assert answered.stdout.startswith("30 lesions: 10 malignant (33%) and 20 benign.")
    assert "Left out 10 rows with the outcome 'high risk'. See rows 4, 8," in answered.stderr


def test_rows_without_an_outcome_are_left_out_and_the_rest_keep_their_numbers():
    dataset = dataset_with({"diagnosis": ["benign", "?", "malignant"]}, 6)
    assert dataset.cells.index.tolist() == [1, 3, 4, 6]
    assert finding(dataset, "no outcome").rows == (2, 5)


@pytest.mark.parametrize(
    ("columns", "choices", "message"),
    [
        ({"diagnosis": ["benign"]}, {}, "only one class.*no case counts as malignant"),
        ({"diagnosis": ["M"]}, {}, "only one class.*no case counts as benign"),
        ({"diagnosis": None, "size": [1.5, 2.5, 9]}, {}, "No outcome column.*--outcome"),
        ({"pathology": ["benign", "benign", "malignant"]}, {}, "More than one column"),
        ({}, {"outcome": "result"}, "no column 'result'.*'age' and 'diagnosis'"),
        ({}, {"positive": ["cancer"]}, "never holds 'cancer'"),
        ({}, {"positive": ["benign"], "negative": ["Benign"]}, "both positive and negative"),
        ({}, {"outcome": "2", "inputs": ["diagnosis"]}, "both outcome and input"),
        ({}, {"assessment": "age"}, "does not hold BI-RADS"),
        (FOLLOW_UP | {"months": [5, 7, -2, *range(1, 38)]}, {}, "negative time.*in row 3"),
        (FOLLOW_UP | {"months": [5, "soon", *range(1, 39)]}, {}, "not a number.*in row 2"),
        (FOLLOW_UP | {"recurrence": ["no"]}, {}, "no events.*rows 1, 2"),
        (FOLLOW_UP | {"recurrence": ["no", "yes", "lost"]}, {}, "'lost'.*rows 3, 6"),
        (FOLLOW_UP | {"recurrence": [1, 2]}, {}, "not known in rows 1, 2.*--positive"),
        (FOLLOW_UP | {"months": None, "time": [3, 9]}, {}, "--time-unit"),
        (FOLLOW_UP | {"months": None}, {"event": "recurrence"}, "--time COLUMN"),
    ],
)
def test_a_bad_outcome_is_explained(columns, choices, message):
    with pytest.raises(InputError, match=message):
        dataset_with(columns, **choices)


def test_follow_up_makes_a_censored_outcome_and_never_an_input():
    later = {"vital status": ["alive", "alive", "dead"], "survival days": [900, 40, 77], "cause of death": "abc"}
    dataset = dataset_with(FOLLOW_UP | later | {"grade": ["I", "II", "III"]}, event="recurrence", time="months")
    assert dataset.target[:3].tolist() == [(False, 1), (True, 30.5 / 12), (False, 5)]
    assert list(dataset.inputs) == ["age", "grade"]
    assert (column(dataset, "months").unit, dataset.schema.words.endpoint) == ("months", "recurrence")


def test_an_event_finds_the_time_of_its_own_endpoint():
    columns = {"diagnosis": None, "rtime": [5, 9, 4], "recur": [0, 1], "dtime": [7, 11, 8], "death": [0, 0, 1]}
    target = dataset_with(columns, event="death").target[:3]
    assert target.tolist() == [(False, 7 / 365.25), (False, 11 / 365.25), (True, 8 / 365.25)]


def test_a_row_without_a_time_is_left_out():
    dataset = dataset_with(FOLLOW_UP | {"months": ["", *range(1, 40)]})
    assert (len(dataset.target), finding(dataset, "no time").rows) == (39, (1,))


def test_diagnosis_stays_the_subject_beside_follow_up_columns():
    dataset = dataset_with({"follow-up months": [3, 9, 20], "status": ["alive", "alive", "dead"]})
    assert (dataset.outcome_kind, list(dataset.inputs)) == ("binary", ["age"])


@pytest.mark.parametrize(("more", "kind"), [({}, "censored"), ({"severity": [0, 0, 1]}, "binary")])
def test_imaging_descriptors_do_not_make_a_recurrence_lose_its_time(more, kind):
    assert dataset_with(FOLLOW_UP | {"shape": ["round", "oval", "irregular"]} | more).outcome_kind == kind


def test_node_status_has_its_own_words_and_its_own_consequences():
    columns = {"diagnosis": None, "node status": "01", "chemo": "001", "hormon": "011", "grade": "123"}
    dataset = dataset_with(columns)
    assert (dataset.schema.words.positive, list(dataset.inputs)) == ("node-positive", ["age", "grade"])


@pytest.mark.parametrize(
    ("name", "benign", "malignant"),
    [
        ("Diagnosis (0=malignant, 1=benign)", 1, 0),
        ("Diagnosis (benign=1, malignant=0)", 1, 0),
        ("Outcome [1 = benign]", 1, 0),
        ("Class (0 for malignant, 1 for benign)", 1, 0),
        ("Class (malignant 0, benign 1)", 1, 0),
        ("Malignant (0/1)", 0, 1),
        ("Pathology (1 benign, 2 malignant)", 1, 2),
        ("Malignant (1=yes, 2=no)", 2, 1),
        ("Final Dx", "1 - benign", "0 - malignant"),
        ("class", "Benign lesion", "Malignant (M)"),
        ("label", "b'benign'", "b'malignant'"),
        ("y_true", 0, 1),
        ("No cancer", 1, 0),
        ("Anapath", "bénin", "malin"),
    ],
)
def test_a_coding_is_read_as_the_file_explains_it(name, benign, malignant):
    assert dataset_with({"diagnosis": None, name: [benign, malignant]}).target[:2].tolist() == [0, 1]


def test_a_worded_prediction_does_not_displace_a_coded_truth():
    columns = {"diagnosis": None, "truth": [0, 1]}
    with pytest.raises(OpenQuestion, match="'predicted' and 'truth'"):
        dataset_with(columns | {"predicted": ["benign", "malignant", "malignant"]})
    assert dataset_with(columns | {"in words": ["malignant", "benign"]}).target[:2].tolist() == [1, 0]


def test_one_is_no_event_where_the_column_says_alive_and_a_question_where_it_says_censored():
    columns = {"diagnosis": None, "Survival (months)": [12, 30, 6]}
    for name in ("Alive", "Status (0=dead, 1=alive)"):
        assert dataset_with(columns | {name: [1, 0]}).target[:2].tolist() == [(False, 1), (True, 2.5)]
    with pytest.raises(OpenQuestion, match="--positive"):
        dataset_with(columns | {"censored": [1, 0]})


@pytest.mark.parametrize("name", ["rfs time (months)", "Time to recurrence (months)"])
def test_a_stated_unit_outranks_the_usual_one(name):
    assert dataset_with(FOLLOW_UP | {"months": None, name: [12, 6]}).target["time"][:2].tolist() == [1, 0.5]


def test_follow_up_under_any_usual_name_is_no_input():
    later = dict.fromkeys(
        ["last_contact_days", "time_to_metastasis", "age at death", "t.tdm", "OS.time2"], (50, 61, 70)
    )
    assert list(dataset_with(FOLLOW_UP | later, event="recurrence", time="months").inputs) == ["age"]


def test_an_outcome_that_is_ticked_or_empty_is_a_question():
    columns = {"diagnosis": None, "Malignant": ["x", "", "X", "?"]}
    with pytest.raises(OpenQuestion, match=r"'blank' \(10 rows\).*--positive"):
        dataset_with(columns)
    dataset = dataset_with(columns, positive=["x"])
    assert (dataset.target[:4].tolist(), len(dataset.target)) == ([1, 0, 1, 1], 30)


def test_patients_whose_event_is_left_empty_are_not_dropped_unasked():
    columns = FOLLOW_UP | {"recurrence": ["yes", ""]}
    with pytest.raises(OpenQuestion):
        dataset_with(columns)
    assert dataset_with(columns, meanings={"blank": "negative"}).target["event"].tolist() == [True, False] * 20
