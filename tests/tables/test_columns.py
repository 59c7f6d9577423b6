import numpy as np
import pytest

from biopsybench.errors import InputError
from biopsybench.reports.recipe import Recipe
from biopsybench.tables.choices import OpenQuestion
from biopsybench.tables.vocabulary import TERMS, VALUES, term_for, value_key
from tests.tables.made_up import column, dataset_with, finding, table_with


@pytest.mark.parametrize(
    ("cell", "category"),
    [
        *[
            (each, "4A")
            for each in ("4a", "BI-RADS 4A", "birads-4a", "IVa", "4 A", "BI-RADS® 4A", "Category 4a: low suspicion")
        ],
        *[(each, "4") for each in ("IV", "4.0", "4,0", "BIRADS4", "BI-RADS IV", "4 - suspicious", "BR4")],
        *[(each, None) for each in ("55", "-1", "4d", "4-5", "4 - 5", "3/4", "4.5", "4 or 5")],
    ],
)
def test_birads_spellings(cell, category):
    assert VALUES.assessments["birads"].category(cell) == category


@pytest.mark.parametrize(
    ("name", "means"),
    [
        *[(each, "patient") for each in ("PatientID", "patient_id", "Patient #", "PID", "Subject No.")],
        *[(each, "assessment") for each in ("BI-RADS", "US BIRADS", "birads_category", "FNAC result")],
        *[(each, "birth date") for each in ("DOB", "D.O.B.", "Date of Birth", "birthdate")],
        *[(each, "input") for each in ("lipid", "fluid", "BI-RADS density", "Age (years)", "family history", "pain")],
    ],
)
def test_column_names(name, means):
    assert term_for(name).means == means


def test_the_vocabulary_is_consistent():
    for outcomes in VALUES.outcomes.values():
        assert not outcomes.positive & outcomes.negative
        assert all(value_key(word) == word for word in outcomes.positive | outcomes.negative)
        assert value_key(outcomes.words.positive) in outcomes.positive
    for term in TERMS.values():
        assert all(term.label(each) == label for label, others in term.levels.items() for each in (label, *others))


def test_only_opinions_are_ordered_and_the_rest_are_findings():
    dataset = dataset_with({"reading": ["BI-RADS 3", "4b", "4C", "V", "0", "6", "55", "?", *"35" * 16]})
    assert dataset.cases["assessment"][:8].astype(object).fillna("").tolist() == ["3", "4B", "4C", "5", "", "", "", ""]
    assert dataset.cases.index[dataset.cases["incomplete"]].tolist() == [5]
    assert [finding(dataset, each).rows for each in ("incomplete", "proven", "'55'")] == [(5,), (6,), (7,)]
    assert (list(dataset.inputs), dataset.missing["reading"]) == (["age"], 1)


def test_plain_four_merges_the_subcategories():
    dataset = dataset_with({"BI-RADS": ["4", "4a", "5"]}, 6)
    assert (column(dataset, "BI-RADS").levels, finding(dataset, "mixes plain 4").rows) == (("4", "5"), (2, 5))


@pytest.mark.parametrize(
    "cells",
    [["C1", "c2", "C3", "C4", "C5"], [1, 2, 3, 4, 5], ["Inadequate", "Benign", "Atypical", "Suspicious", "Malignant"]],
)
def test_cytology_categories_have_a_cytologist(cells):
    dataset = dataset_with({"FNAC": cells})
    assert dataset.cells["FNAC"][:5].tolist() == ["C1", "C2", "C3", "C4", "C5"]
    assert (dataset.schema.scale, dataset.schema.words.reader) == ("fnac", "cytologist")


def test_an_assessment_listed_as_an_input_is_still_the_reader():
    dataset = dataset_with({"BI-RADS": "345"}, inputs=["age", "bi-rads"])
    assert list(dataset.inputs) == ["age", "BI-RADS"] and "assessment" in dataset.cases


def test_descriptors_become_words():
    margins = ["ILL_DEFINED-SPICULATED", "spiculated & indistinct", "not circumscribed - angular", 1, "Obscured."]
    assert dataset_with({"mass margins": margins}).inputs["mass margins"][:5].tolist() == [
        *["ill-defined + spiculated"] * 2,
        *["angular", "circumscribed", "obscured"],
    ]


def test_codes_of_another_scheme_are_not_given_the_usual_words():
    assert dataset_with({"shape": [0, 1, 2]}).inputs["shape"][:3].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Severe", "None", "Mild"], ("None", "Mild", "Severe")),
        ([">50", "<=20", "20-50"], ("<=20", "20-50", ">50")),
        (["++", "-", "+"], ("-", "+", "++")),
    ],
)
def test_real_levels_are_kept_and_put_in_order(cells, levels):
    dataset = dataset_with({"pleomorphism": cells})
    assert (column(dataset, "pleomorphism").levels, column(dataset, "pleomorphism").kind) == (levels, "ordinal")
    assert dataset.missing["pleomorphism"] == 0


@pytest.mark.parametrize(
    ("name", "first", "others", "words"),
    [
        ("age", -1, [40, 50, 61], "cannot be a value"),
        ("age", 999, [40, 50, 61], "cannot be a value"),
        ("age", 250, [40, 50, 61], "impossible"),
        ("age", "fifty", [40, 50, 61], "'fifty', which is not a number"),
        ("shape", 9, [1, 2, 3], "cannot be a value"),
        ("stiffness", -1, [2.5, 7, 11], "cannot be a value"),
        ("stiffness", 999, [2.5, 7, 11], "cannot be a value"),
        ("stiffness", -999, [-2.5, 7, 11], "cannot be a value"),
        ("stiffness", "1e999", [2.5, 7, 11], "not a number"),
    ],
)
def test_what_cannot_be_a_value_is_missing_with_a_finding(name, first, others, words):
    dataset = dataset_with({name: [first, *others * 13]})
    assert dataset.inputs[name].isna().tolist() == [True] + [False] * 39
    assert finding(dataset, words).rows == (1,)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("age", [99, 40, 50]),
        ("change", [-1, 0, 1]),
        ("z", [-1, -0.5, 2]),
        ("level", [999, 850, 3]),
        ("age", [-1.5, 0.2, 1]),
    ],
)
def test_the_same_numbers_stay_where_they_can_be_values(name, cells):
    assert dataset_with({name: cells}).inputs[name][:3].tolist() == cells


def test_a_unit_is_taken_off_only_if_there_is_one():
    assert dataset_with({"size": ["12 mm", "7mm", 30]}).inputs["size"][:3].tolist() == [12, 7, 30]
    mixed = dataset_with({"size": ["12 mm", "1.5 cm", *range(5, 43)]})
    assert finding(mixed, "not a number").rows == (1, 2)


@pytest.mark.parametrize(
    ("name", "cell", "read"),
    [("size (cm)", "5 mm", np.nan), ("size (cm)", "5 cm", 5), ("age", "18 months", np.nan), ("age", "18 yrs", 18)],
)
def test_a_cell_in_another_unit_than_its_column_is_not_read_as_that_unit(name, cell, read):
    dataset = dataset_with({name: [cell, *range(20, 59)]})
    np.testing.assert_equal(dataset.inputs[name].iloc[0], read)
    assert column(dataset, name).unit.rstrip("s") in ("cm", "year", "yr")


def test_an_ambiguous_comma_is_a_question_unless_other_numbers_settle_it():
    columns = {"volume": ["1,234", "2,500", "12"]}
    with pytest.raises(OpenQuestion, match=r"Row 1 gives 'volume' as 1,234.*--decimal"):
        dataset_with(columns)
    assert dataset_with(columns, decimal="comma").inputs["volume"][1] == 1.234
    assert dataset_with(columns | {"ratio": [0.5, 1.25, 3]}).inputs["volume"][1] == 1234
    assert dataset_with(columns | {"ratio": ["0,5", "1,25", 3]}).inputs["volume"][1] == 1.234


def test_one_stray_comma_does_not_make_thousands():
    assert dataset_with({"ratio": ["2,5", *["1.234", "2.345", "3.456"] * 13]}).inputs["ratio"][:2].tolist() == [
        2.5,
        1.234,
    ]


@pytest.mark.parametrize("first", ["2024-01-31", "31/01/2024", "1/31/2024", "31.01.24", "31 Jan 2024", 45322, 20240131])
def test_dates_are_read_in_any_order_that_shows(first):
    assert str(dataset_with({"biopsy date": [first]}).cases["date"][1].date()) == "2024-01-31"


def test_an_ambiguous_date_is_asked_about_only_when_it_is_wanted():
    columns = {"date": ["01/02/2024", "03/04/2024", "05/06/2024"]}
    assert "date" not in dataset_with(columns).cells
    with pytest.raises(OpenQuestion, match="--dates day-first"):
        dataset_with(columns, date="date")
    assert dataset_with(columns, dates="day-first").cells["date"][1] == "2024-02-01"


def test_the_user_can_change_a_type():
    assert column(
        dataset_with({"code of tissue": [10, 2, 1]}, kinds={"code of tissue": "nominal"}), "code of tissue"
    ).levels == ("1", "2", "10")
    assert dataset_with({"shape": [3, 1, 2]}, kinds={"shape": "number"}).inputs["shape"].dtype == np.float64
    with pytest.raises(InputError, match="Row 1 gives 'shape' as 'oval'"):
        dataset_with({"shape": ["oval", "round"]}, kinds={"shape": "number"})


@pytest.mark.parametrize("last", ["NA", "n/a", "-999"])
def test_a_long_column_is_read_like_a_short_one(last):
    numbers = np.random.default_rng(0).random(2998).round(7).tolist()
    dataset = dataset_with({"stiffness": ["NA", *numbers, last]}, 3000)
    np.testing.assert_array_equal(dataset.inputs["stiffness"], [np.nan, *numbers, np.nan])
    assert finding(dataset, "'NA' is read as missing") and dataset.missing["stiffness"] == 2


@pytest.mark.parametrize("tick", ["x", "yes", "1"])
def test_an_empty_cell_beside_ticks_is_a_category(tick):
    dataset = dataset_with({"palpable": [tick, "", "", "?", ""]})
    assert dataset.cells["palpable"][:5].tolist() == [tick, "blank", "blank", "", "blank"]
    assert set(column(dataset, "palpable").levels) == {tick, "blank"}


@pytest.mark.parametrize("cell", ["1.2 cm", "1 cm", "12", "0"])
def test_a_measurement_that_is_seldom_given_is_no_tick(cell):
    assert column(dataset_with({"depth": [cell, *[""] * 39]}), "depth").kind == "number"


def test_a_bound_is_read_as_its_number_unless_it_has_another_unit():
    dataset = dataset_with({"size (mm)": ["<5", "> 50 mm", "≤2,5", "90+", "<1 cm", "5 mm", *range(6, 40)]})
    np.testing.assert_array_equal(dataset.inputs["size (mm)"][:6], [5, 50, 2.5, 90, np.nan, 5])
    assert (finding(dataset, "the number itself").rows, finding(dataset, "not a number").rows) == ((1, 2, 3, 4), (5,))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["yes", "Y", "yes", "no", "N", "no", "1"], ["yes", "yes", "yes", "no", "no", "no", "yes"]),
        (["x", "-", ""], ["x", "blank", "blank"]),
        (["F", "N", "T"], ["F", "N", "T"]),
    ],
)
def test_answers_of_yes_and_no_are_two_categories_however_they_are_typed(cells, labels):
    assert dataset_with({"pain": cells}).inputs["pain"][: len(cells)].tolist() == labels


def test_a_bundle_finds_its_data_whichever_way_ticks_bounds_and_answers_were_read():
    columns = {"calc": ["x", "", "-"], "size": ["<5", *range(5, 30)], "pain": ["yes", "Y", "no", "N", "no"]}
    earlier, now = dataset_with(columns, as_typed=True), dataset_with(columns)
    # The hash that the first release wrote.
    assert earlier.hash == "82934469ca3f36dc41833c8cf8aba20e09a02fa0ebd0ff96e7687bc96e0c8388" != now.hash
    for dataset in (earlier, now):
        assert Recipe.of(dataset).rebuild(table_with(columns)).cells.equals(dataset.cells)
