import pandas as pd
import pytest

from biopsybench.errors import InputError
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.pseudonyms import pseudonyms
from biopsybench.tables.remembering import reopened
from tests.tables.made_up import dataset_with, finding, table_with

NAMES = [
    f"{first} {last}"
    for first in ("Ada", "Zoë", "Inès", "Mary", "Olga")
    for last in ("Testa", "O'Test", "Probe", "Muster", "Essai", "Prova", "Toets", "Proov")
]
LEFT_OUT = {
    "accession": ([f"A{place}" for place in range(40)], "identifier"),
    "key": ([700_000 + 977 * place for place in range(40)], "identifier"),
    "#": (range(1, 41), "numbers the rows"),
    "counter": (range(40), "numbers the rows"),
    "scan": ([f"images/{place}.png" for place in range(40)], "file names"),
    "story": ([f"seen on ward {place} with a lump" for place in range(40)], "free text"),
    "seen": ([f"2020-03-{place + 1:02}" for place in range(20)], "dates"),
    "Sample": ([*range(2, 41), 1], "identifier"),
    "Acc #": ([1000 + 37 * place for place in range(40)], "identifier"),
    "taken": ([20200301 + place for place in range(20)], "dates"),
    "Date of US": ([44_000, 44_100, 44_230], "dates"),
    "size": ([f"{place} {unit}" for place in range(1, 21) for unit in ("mm", "cm")], "mixes units"),
    "ER_pos": ([0, 1, 0], "only after the biopsy"),
    "ER status": (["positive", "negative", "positive"], "only after the biopsy"),
    "group": (["x", "y"], "recodes the outcome"),
    "flag": ([7, 3], "recodes the outcome"),
    "kind": (["p", "q", "r", "s"], "recodes the outcome"),
    "depth": (["", 4.5, "", 2, "", 8], "only for malignant"),
    "core": (["benign", "malignant", "benign"], "another diagnosis"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_a_column_that_would_spoil_the_result_is_left_out_until_overruled(name):
    cells, reason = LEFT_OUT[name]
    dataset = dataset_with({name: cells})
    assert list(dataset.inputs) == ["age"]
    assert finding(dataset, reason).column == name
    overruled = dataset_with({name: cells}, roles={name: "input"})
    assert list(overruled.inputs) == ["age", name] and overruled.inputs[name].notna().any()
    assert "as you asked" in finding(overruled, reason).message


@pytest.mark.parametrize("cells", [[1.5, 20, 2.5, 31, 0.5, 27], ["x", "y"] * 19 + ["y", "y"]])
def test_a_column_that_is_merely_strong_stays_in(cells):
    assert "marker" in dataset_with({"marker": cells}).inputs


def test_nothing_personal_reaches_the_dataset():
    personal = {
        "Patient name": NAMES,
        "who": NAMES[::-1],
        "DOB": [f"19{50 + place}-01-02" for place in range(40)],
        "MRN": [f"77123{place:02}" for place in range(40)],
        "reach": [f"someone{place}@example.org" for place in range(40)],
        "comment": ["sister of Ada Testa", ""],
    }
    dataset = dataset_with(personal)
    stored = dataset.cells.to_csv() + dataset.schema.model_dump_json()
    assert list(dataset.cells) == ["age", "diagnosis", "MRN"]
    assert not [cell for cells in personal.values() for cell in cells if cell and cell in stored]
    told = " ".join(each.message for each in dataset.schema.findings if each.level == "privacy")
    assert all(f"'{name}'" in told for name in list(personal)[:-1])
    with pytest.raises(InputError, match="birth dates, which are never kept"):
        dataset_with(personal, inputs=["DOB"])


def test_pseudonyms_join_across_files_under_one_key_only():
    one, other = table_with({"patient": ["007", "p9", "x"]}), table_with({"patient": ["7.0", "P9", "y"]})
    first, second, elsewhere = (
        build_dataset(table, key=key) for table, key in [(one, b"ours"), (other, b"ours"), (one, b"theirs")]
    )
    assert (first.cells["patient"] == second.cells["patient"])[:3].tolist() == [True, True, False]
    assert not set(first.cells["patient"]) & set(elsewhere.cells["patient"])
    assert first.hash == elsewhere.hash


def test_pseudonyms_never_change_between_versions():
    assert pseudonyms(pd.Series(["P1", ""]), b"key").tolist() == ["id-99904deebf04d9c6", ""]


@pytest.mark.parametrize("name", ["patient_id", "ID", "Name"])
def test_rows_are_grouped_by_whatever_names_the_patient(name):
    assert dataset_with({name: ["a1", "b1", "A1", "", "", "c1"]}, 6).patients.tolist() == [0, 1, 0, 2, 3, 4]


def test_grouping_can_be_switched_off():
    assert dataset_with({"patient": "aab"}, 3, patient="none").patients.tolist() == [0, 1, 2]


def test_a_lesion_is_a_patients_side_and_number():
    columns = {
        "patient": "aaaabb",
        "side": ["L", "left", "R", "R", "L", "L"],
        "lesion no": "111211",
        "view": ["CC", "MLO"],
    }
    dataset = dataset_with(columns | {"diagnosis": "BMBBMM"}, 6)
    assert dataset.lesions.tolist() == [0, 0, 1, 2, 3, 3]
    assert finding(dataset, "disagree").rows == (1, 2)


def test_lesion_numbers_without_a_patient_do_not_merge_everyone():
    assert len(set(dataset_with({"lesion no": "112"}).lesions)) == 40


def test_duplicates_are_reported_with_their_rows_and_kept():
    dataset = dataset_with({"age": [50, 50, 60, 61, 60, 63]}, 6)
    assert (finding(dataset, "repeat of").rows, finding(dataset, "opposite outcome").rows) == ((5,), (1, 2))
    assert len(dataset.cells) == 6


def test_too_few_events_for_the_inputs():
    assert not [each for each in dataset_with({"a": [1, 2, 4]}).schema.findings if "Too few" in each.message]
    assert "20 cancers for 3 inputs" in finding(dataset_with({"a": [1, 2, 4], "b": [3, 1, 2]}), "Too few").message


def test_advice_on_training_is_not_given_where_nothing_is_trained():
    table = table_with({"a": [1, 2, 4], "b": [3, 1, 2], "ER status": "ab"})
    advice = [
        [each.message[:8] for each in build_dataset(table, trains=trains).schema.findings if each.level == "warning"]
        for trains in (True, False)
    ]
    assert advice == [["Left 'ER", "Too few "], []]


def test_cases_that_were_never_biopsied_change_the_selection():
    assert dataset_with({}).schema.selection == "biopsied"
    assert dataset_with({"diagnosis": ["BENIGN_WITHOUT_CALLBACK", "MALIGNANT"]}).schema.selection == "unknown"


def test_a_reopened_dataset_is_the_same_until_something_is_changed():
    columns = {"patient": "aab", "BI-RADS": ["4a", "5", "0"], "shape": "123", "group": "xy", "date": ["2020-01-02"]}
    columns |= {"palpable": ["x", "", ""]}
    dataset = dataset_with(columns | {"diagnosis": [1, 2]}, positive=["2"])
    again = build_dataset(*reopened(dataset), key=b"another")
    assert again.hash == dataset.hash and again.cells.equals(dataset.cells)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("y", [0.5, 1.25, -3.1]),
        ("original_glcm_Id", [0.5, 0.25, 0.31]),
        ("Area", [700_000 + 977 * place for place in range(40)]),
        ("previous breast surgery", [0, 0, 1]),
        ("mobile", ["yes", "yes", "no"]),
        ("Site", ["UOQ", "LIQ", "central"]),
        ("Status", ["married", "single", "married"]),
        ("biopsy passes no", [1, 2, 3]),
    ],
)
def test_an_honest_input_with_a_suspicious_name_stays_in(name, cells):
    assert name in dataset_with({name: cells}).inputs


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *[(each, [4321 + 977 * place for place in range(40)]) for each in ("NHC", "BSN", "UR number", "N° dossier")],
        *[(each, [1951, 1964, 1970]) for each in ("Geboortejaar", "Année de naissance", "PLZ")],
        ("Client", NAMES[:25]),
        ("who", [name.upper().replace(" ", "^") for name in NAMES]),
        ("кто", [f"Пробова {chr(0x410 + place)}.Б." for place in range(25)]),
        ("woman's label", [f"K{place:03}" for place in range(25)]),
    ],
)
def test_identifiers_are_not_kept_in_other_languages_or_when_they_recur(name, cells):
    dataset = dataset_with({name: cells}, 100)
    assert list(dataset.inputs) == ["age"] and str(cells[0]) not in dataset.cells.to_numpy()


def test_identifiers_that_a_spreadsheet_rounded_are_pointed_out():
    assert finding(dataset_with({"Patient ID": ["1.23457E+11", "1.23458E+11"]}), "rounded").level == "warning"
