import numpy as np
import pandas as pd
import pytest

from biopsybench.errors import InputError
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.mapping import InputMap, NewCases, read_inputs, suggest_levels
from biopsybench.frozen.scoring import score_table
from biopsybench.frozen.validation import prepare
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.examples import example_path, load_example
from biopsybench.tables.reading import read_table
from biopsybench.tables.summary import roles_in_words
from tests.frozen.models import dataset_of, example_model, study_of, table_of

MASSES = pd.read_csv(example_path("mammographic"))


def read(frame, given=None, example="mammographic"):
    return read_inputs(example_model(example).card, NewCases(table_of(frame)), given)


def assert_as_trained(inputs):
    pd.testing.assert_frame_equal(inputs, load_example("mammographic").inputs, check_index_type=False, atol=1e-9)


def test_order_case_and_codes_do_not_matter():
    shapes = {"round": 1, "oval": 2, "lobular": 3, "irregular": 4}
    other = MASSES.assign(shape=MASSES["shape"].map(shapes), margin=MASSES["margin"].str.upper())
    assert_as_trained(read(other.iloc[:, ::-1].rename(columns=str.title)).inputs)


@pytest.mark.parametrize("stored", [False, True])
def test_columns_levels_and_units_are_mapped(stored):
    names = {"round": "R", "oval": "O", "lobular": "L", "irregular": "I"}
    other = MASSES.assign(decades=MASSES["age"] / 10, outline=MASSES["shape"].map(names)).drop(columns=["age", "shape"])
    levels = {"shape": {code: level for level, code in names.items()}}
    given = InputMap({"age": "decades", "shape": "outline"}, levels, {"age": 10})
    cases = NewCases.of(dataset_of(other)) if stored else NewCases(table_of(other))
    inputs, findings = read_inputs(example_model().card, cases, given)
    assert_as_trained(inputs)
    assert "'decades' is multiplied by 10." in [each.message for each in findings]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(("name", "suffix"), [("age (months)", ""), ("age_months", ""), ("age", " months")])
def test_a_stated_unit_is_converted(name, suffix, stored):
    other = MASSES.drop(columns="age").assign(**{name: (MASSES["age"] * 12).astype(str) + suffix})
    cases = NewCases.of(dataset_of(other)) if stored else NewCases(table_of(other))
    assert_as_trained(read_inputs(example_model().card, cases).inputs)


def test_an_unstated_unit_is_suspected():
    findings = read(MASSES.assign(age=MASSES["age"] / 10)).findings
    assert any(each.level == "warning" and "Check its unit" in each.message for each in findings)


def test_a_new_level_is_missing_and_a_finding():
    inputs, findings = read(MASSES.assign(shape=["star", *MASSES["shape"][1:]]))
    assert inputs["shape"].isna().tolist()[:2] == [True, False]
    assert [each.rows for each in findings if "star" in each.message] == [(1,)]
    assert suggest_levels(example_model().card.columns[1], ["OVAL", "star"]) == {"OVAL": "oval", "star": ""}


def test_an_absent_input_must_be_declared():
    with pytest.raises(InputError, match="needs 'age'"):
        read(MASSES.drop(columns="age"))
    inputs, findings = read(MASSES.drop(columns=["age", "shape"]), InputMap({"age": None, "shape": None}))
    assert inputs[["age", "shape"]].isna().all(axis=None)
    assert np.isfinite(example_model().scores(inputs)).all()
    assert any("No row gives 'age'" in each.message for each in findings)


def test_a_tick_that_is_not_known_is_not_read_as_unticked():
    ticked = MASSES[:80].assign(palpable=["x", "", "?", ""] * 20)
    card = freeze(study_of(dataset_of(ticked), "logistic"), "logistic").card

    def ticks(cases, given=None):
        return read_inputs(card, cases, given).inputs["palpable"][:3].astype(object).fillna("missing").tolist()

    assert ticks(NewCases(table_of(ticked))) == ticks(NewCases.of(dataset_of(ticked))) == ["x", "blank", "missing"]
    assert ticks(NewCases(table_of(ticked)), InputMap(levels={"palpable": {"x": ""}}))[:2] == ["missing", "blank"]
    assert ticks(NewCases(table_of(MASSES)), InputMap({"palpable": None})) == ["missing"] * 3


def test_the_outcome_cannot_be_mapped_to_an_input(mammographic):
    assert "severity" not in NewCases.of(mammographic).table.names


def test_a_model_is_refused_on_another_instrument_however_it_is_mapped():
    wdbc, card = load_example("wdbc"), example_model("wdbc").card
    ours = Dataset(wdbc.cells, wdbc.schema.model_copy(update={"origin": "biopsybench nuclei"}))
    with pytest.raises(InputError, match="made by biopsybench nuclei"):
        prepare(card, ours)
    exported = pd.read_csv(example_path("wdbc")).rename(columns={"mean radius": "traced radius (mean)"})
    columns = {each.name: None for each in card.columns} | {"mean radius": "traced radius (mean)"}
    for given in (InputMap(columns), InputMap({"mean texture": "mean texture", "mean radius": "traced radius (mean)"})):
        with pytest.raises(InputError, match="made by biopsybench nuclei"):
            read(exported, given, "wdbc")


def test_a_row_with_nothing_in_it_does_not_move_the_row_numbers_unannounced():
    table = table_of(pd.DataFrame({"age": [67, None, 43], "shape": ["oval", None, "round"]}))
    assert table.cells.index.tolist() == [1, 2]
    assert "Skipped 1 empty line between the rows" in table.findings[0].message


def test_cases_that_train_nothing_are_not_said_to(mammographic):
    assert "Models learn from" in roles_in_words(mammographic)
    assert "learn" not in roles_in_words(mammographic, trains=False)


def test_a_bound_in_the_models_unit_is_not_converted_as_if_in_the_files():
    sized = MASSES[:80].assign(**{"size (mm)": range(5, 165, 2)})
    card = freeze(study_of(dataset_of(sized), "logistic"), "logistic").card
    later = MASSES[:4].assign(**{"size (cm)": ["1.2", "<5 mm", ">5", "2"]})
    np.testing.assert_array_equal(
        read_inputs(card, NewCases(table_of(later))).inputs["size (mm)"], [12, np.nan, 50, 20]
    )


def test_scores_can_line_up_with_a_sheet_that_has_gaps():
    header, *rows = MASSES[:30].to_csv(index=False).splitlines()
    lines = [header, "", *rows[:10], ",,,,,", "", *rows[10:20], header, *rows[20:]]
    table, model = read_table("\n".join(lines).encode()), example_model()
    scores = score_table(model, read_inputs(model.card, NewCases(table)).inputs, table.lines)
    assert scores["score"].notna().tolist() == [line in rows for line in lines[1:]]
    assert scores["row"].dropna().tolist() == list(range(1, 31))
