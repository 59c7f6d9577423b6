"""Counts published with the data sets."""

import json

import pytest
from sklearn.datasets import load_breast_cancer

from biopsybench.tables.examples import EXAMPLES, load_example
from biopsybench.tables.summary import summarise

MAMMOGRAPHIC = (961, 445, None, 4)
OUTSIDE = {
    "mammographic/mammographic_masses.data": MAMMOGRAPHIC,
    "mammographic/copies/cr_only_line_ends.csv": MAMMOGRAPHIC,
    "mammographic/copies/minus1_missing.data": MAMMOGRAPHIC,
    "mammographic/copies/pandas_index_floats.csv": MAMMOGRAPHIC,
    "mammographic/copies/spaced_header_word_labels.csv": MAMMOGRAPHIC,
    "mammographic/copies/weka.arff": MAMMOGRAPHIC,
    "mammographic/copies/whole_line_quoted.csv": MAMMOGRAPHIC,
    "mammographic/copies/Cleaned_data.csv": (830, 403, None, 4),
    "wisconsin/wdbc.data": (569, 212, None, 30),
    "wisconsin/wdbc_kaggle_data.csv": (569, 212, None, 30),
    "wisconsin/breast-cancer-wisconsin.data": (699, 241, 645, 9),
    "wisconsin/wpbc.data": (198, 47, None, 32),
    "cbis_ddsm/mass_case_description_train_set.csv": (1318, 637, 691, 4),
    "cbis_ddsm/mass_case_description_test_set.csv": (378, 147, 201, 4),
    "seer_extract.csv": (4024, 616, None, 14),
    "mias/roi_labels.csv": (119, 51, 104, 5),
}
BUNDLED = {
    "mammographic": (830, 403, None, 4),
    "wisconsin_graded": (699, 241, 645, 9),
    "wdbc": (569, 212, None, 30),
    "wpbc": (198, 47, None, 32),
    "rotterdam": (2982, 1518, 2982, 9),
    "rotterdam_nodes": (2982, 1546, 2982, 6),
    "rotterdam_harmonised": (1546, 1080, 1546, 8),
    "gbsg_harmonised": (686, 299, 686, 8),
}


def counts(summary):
    return summary["rows"], summary["positives"], summary["patients"], len(summary["inputs"])


@pytest.fixture
def inspect(run_cli, shared):
    return lambda name, *options: run_cli("inspect", shared / "data" / "outside" / name, "--json", *options)


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    assert counts(summarise(load_example(name))) == BUNDLED[name]


def test_wdbc_is_scikit_learns_with_malignant_as_one():
    ours, (inputs, target) = load_example("wdbc"), load_breast_cancer(return_X_y=True)
    assert (ours.inputs.to_numpy() == inputs).all() and (ours.target == 1 - target).all()
    assert (ours.schema.origin, ours.schema.words.reader) == ("Xcyt", "cytologist")


def test_the_harmonised_pair_has_the_same_inputs_and_no_patient_in_common():
    rotterdam, gbsg = load_example("rotterdam_harmonised"), load_example("gbsg_harmonised")
    assert rotterdam.inputs.dtypes.equals(gbsg.inputs.dtypes)
    assert not set(rotterdam.cells["patient"]) & set(gbsg.cells["patient"])


@pytest.mark.parametrize("name", OUTSIDE)
def test_public_files_need_no_options(inspect, name):
    summary = json.loads(inspect(name).stdout)
    assert counts(summary) == OUTSIDE[name]
    if OUTSIDE[name] == MAMMOGRAPHIC:
        assert [summary["missing"][each] for each in (summary["assessment"], *summary["inputs"])] == [2, 5, 31, 48, 76]


def test_cbis_ddsm_is_counted_by_lesion(inspect):
    summary = json.loads(inspect("cbis_ddsm/mass_case_description_train_set.csv").stdout)
    assert (summary["lesions"], summary["positive_lesions"]) == (782, 373 + 2)


def test_rows_that_ran_together_are_refused_by_line(inspect):
    refused = inspect("mammographic/copies/doubled_rows.csv")
    assert refused.returncode == 2 and "Line 891 has 11 fields" in refused.stderr


def test_the_ultrasound_workbook_asks_about_normal_breasts(inspect):
    assert "'normal' (4 rows)" in inspect("BrEaST_ultrasound.xlsx").stderr
    summary = json.loads(inspect("BrEaST_ultrasound.xlsx", "--positive", "malignant", "--negative", "benign").stdout)
    assert (summary["positives"], summary["negatives"], summary["assessment"]) == (98, 154, "BIRADS")
    assert not {"Diagnosis", "Verification", "Interpretation", "CaseID"} & set(summary["inputs"])
