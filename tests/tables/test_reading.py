import csv
import io
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from biopsybench.errors import InputError
from biopsybench.tables import limits
from biopsybench.tables.choices import OpenQuestion
from biopsybench.tables.export import to_csv
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
from tests.tables.made_up import as_csv, as_old_workbook, as_opendocument, as_workbook, dataset_of, finding, rows_with

TISSUES = ["dense, nodular", "très dense", 'so-called "fatty"', "hétérogène", "mixed; patchy"]
ROWS = rows_with({"volume": [1.5, 1203.25, 17.75], "tissue": TISSUES, "BI-RADS": ["4a", "5", "3"]}, 20)
CLEAN = as_csv(ROWS)
TITLES = [[["Breast clinic audit"], []], [["Exported", "2024-01-31"], ["Rows", "20"], []], [["# version 2"]], []]
NOTES = [[[], ["Source: the clinic's records"]], [["Total", "", "8123.5"]], [[], ["Note: 1 = yes", "0 = no"]], []]


@st.composite
def cases(draw):
    count = draw(st.integers(6, 25))

    def some(values):
        return draw(st.lists(values, min_size=count, max_size=count))

    return {
        "age": [61, 47, *some(st.integers(20, 95))[2:]],
        "volume": [0.25, 0.75, 0.5, *some(st.integers(1, 300_000).map(lambda hundredths: hundredths / 100))[3:]],
        "shape": ["round", "oval", *some(st.sampled_from(["round", "oval", "irregular", None]))[2:]],
        "tissue": [*TISSUES, *some(st.sampled_from(TISSUES))[5:]],
        "diagnosis": ["benign", "malignant", *some(st.sampled_from(["benign", "malignant"]))[2:]],
    }


@settings(max_examples=50)
@given(
    cases(),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "?", "NA", "n/a"]),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(TITLES),
    st.sampled_from(NOTES),
    st.booleans(),
)
def test_a_table_written_in_any_way_reads_back(cases, marks, encoding, end, quoting, gap, case, title, notes, indexed):
    delimiter, decimal = marks
    written = cases | {
        "volume": [str(each).replace(".", decimal) for each in cases["volume"]],
        "shape": [case(each) if each else gap for each in cases["shape"]],
        "diagnosis": [case(each) for each in cases["diagnosis"]],
    }
    written = ({"": range(len(cases["age"]))} if indexed else {}) | written
    rows = [*title, list(map(case, written)), *zip(*written.values(), strict=True), *notes]
    dataset = dataset_of(as_csv(rows, delimiter=delimiter, lineterminator=end, quoting=quoting).encode(encoding))
    read = dataset.inputs.rename(columns=str.lower).astype(object)
    if encoding == "cp1252":
        # Which code page it is remains a guess. The categories must be the same ones, and the user must be told.
        assert "If accents look wrong" in finding(dataset, "was read as").message
        read["tissue"] = read["tissue"].map(dict(zip(read["tissue"][:5], TISSUES, strict=True)))
    assert read.where(read.notna(), None).to_dict("list") == {name: cases[name] for name in list(cases)[:-1]}
    assert dataset.target.tolist() == [each == "malignant" for each in cases["diagnosis"]]


@settings(max_examples=60)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(data):
    content = bytearray(CLEAN.encode())
    for _ in range(data.draw(st.integers(1, 6))):
        start = data.draw(st.integers(0, len(content)))
        junk = data.draw(st.sampled_from([b"", b'"', b",", b"\n", b";", b"\0", b"\xff", b"1e999", b"\\", b"-", b"'"]))
        content[start : start + data.draw(st.sampled_from([0, 1, 5, 600]))] = junk
    try:
        dataset = dataset_of(bytes(content))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(dataset.inputs) == len(dataset.cases) <= 26
        assert set(dataset.target) == {0, 1}


def as_arff():
    header = "".join(f"@attribute '{name}' string\n" for name in ROWS[0])
    return f"% comment\n@relation cases\n{header}@data\n" + "".join(",".join(map(repr, row)) + "\n" for row in ROWS[1:])


WAYS = {
    "workbook": lambda: as_workbook({"Cases": ROWS}),
    "workbook with margins": lambda: as_workbook({"A": [[], [None, "Audit"], [], *([None, *row] for row in ROWS)]}),
    "Excel 97": lambda: as_old_workbook(ROWS),
    "opendocument": lambda: as_opendocument(ROWS),
    "parquet": lambda: pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_parquet(),
    "arff": as_arff,
    "each line quoted": lambda: as_csv([line] for line in CLEAN.splitlines()),
    "separator line": lambda: "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "units row": lambda: as_csv([ROWS[0], ["years", "", "mm3", "", ""], *ROWS[1:]]),
    "group names": lambda: as_csv([["Patient", "", "Imaging", "", "Reader"], *ROWS]),
    "empty rows": lambda: as_csv([*ROWS[:5], [], [" "], [""] * 5, *ROWS[5:], [""] * 5]),
    "header repeated": lambda: as_csv([*ROWS[:9], ROWS[0], *ROWS[9:]]),
    "separator after the header": lambda: as_csv([[*ROWS[0], ""], *ROWS[1:]]),
    "separator after the rows": lambda: as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "row names from R": lambda: as_csv([ROWS[0], *([place, *row] for place, row in enumerate(ROWS[1:], 1))]),
    "padded cells": lambda: as_csv([f" {cell} " for cell in row] for row in ROWS),
    "thousands": lambda: CLEAN.replace("1203.25", '"1,203.25"'),
    "thousands by space": lambda: CLEAN.replace("1203.25", "1\u00a0203.25"),
    "full-width digits": lambda: CLEAN.replace("17.75", "１７.７５", 1),
    "decomposed accent": lambda: CLEAN.replace("è", "e\u0300", 1),
    "null bytes": lambda: CLEAN.replace("benign", "benign\0", 1),
    "code fence": lambda: f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("way", WAYS)
def test_the_way_of_saving_does_not_change_the_dataset(way):
    assert dataset_of(WAYS[way]()).hash == dataset_of(CLEAN).hash


def test_the_hash_changes_with_one_cell():
    changed = [CLEAN, CLEAN.replace("17.75", "17.76", 1), CLEAN.replace("benign", "malignant", 1)]
    assert len({dataset_of(each).hash for each in changed}) == 3


def test_apostrophes_are_no_quotation_marks():
    table = read_table(b"St Mary's audit\n\nage\tpatient's note\tdx\tsign\n32\t\tM\t\n")
    assert table.names == ["age", "patient's note", "dx", "sign"]


def test_an_accent_far_down_the_file_is_decoded():
    rows = [*rows_with({"tissue": ["dense", "fatty", "mixed"]}, 15_000), [50, "benign", "très hétérogène à côté"]]
    assert read_table(as_csv(rows).encode("cp1252")).cells["tissue"].iloc[-1] == "très hétérogène à côté"


def test_columns_may_be_lined_up_with_spaces():
    table = read_table(b"age  size  class\n 50   1.5  B\n 61  12.5  M\n 47   3.5  B\n")
    assert table.cells.to_numpy().tolist() == [["50", "1.5", "B"], ["61", "12.5", "M"], ["47", "3.5", "B"]]


def test_a_single_case_and_a_sparse_last_case_are_kept():
    assert read_table(b"age,shape\n50,oval\n").cells.to_dict("list") == {"age": ["50"], "shape": ["oval"]}
    assert len(read_table((CLEAN + ",benign,,,\n").encode()).cells) == 21


@pytest.mark.parametrize("header", ["", "0,1,2,3,4,5\n"])
def test_the_headerless_uci_file_gets_its_names_and_words(header):
    dataset = dataset_of(header + "5,67,3,5,3,1\n4,43,1,1,?,1\n4,28,1,1,3,0\n3,50,2,?,2,0\n")
    assert dataset.cells.loc[1].to_dict() == {
        **{"BI-RADS": "5", "age": "67", "shape": "lobular"},
        **{"margin": "spiculated", "density": "low", "severity": "malignant"},
    }


def test_an_unknown_headerless_file_is_read_by_position():
    content = "1.5,7,0\n2.5,8,1\n3.5,6,0\n4.5,2,1\n"
    with pytest.raises(OpenQuestion, match=r"could be 'column 3'.*--outcome"):
        dataset_of(content)
    assert dataset_of(content, outcome="3").target.tolist() == [0, 1, 0, 1]


def test_the_fullest_sheet_is_read_unless_another_is_chosen():
    content = as_workbook({"About": [["Read me"]], "Cases": ROWS, "Few": ROWS[:4]})
    assert "'Cases'" in finding(build_dataset(read_table(content)), "fullest sheet").message
    assert len(read_table(content, sheet="few").cells) == len(read_table(content, sheet="3").cells) == 3
    with pytest.raises(InputError, match=r"no sheet 'Other'. Choose among 'About', 'Cases' and 'Few'"):
        read_table(content, sheet="Other")


def test_sheets_with_the_same_columns_can_be_joined(run_cli, tmp_path):
    sheets = {
        "Benign": [["Age", "Size"], [41, 5], [42, 6], [43, 7]],
        "About": [["Read me"], ["Ask first"]],
        "Malignant": [["Audit"], ["size", "age"], [20, 61], [30, 62]],
        "Sheet4": [],
    }
    (file := tmp_path / "cases.xlsx").write_bytes(as_workbook(sheets))
    assert "--sheet '*' joins" in run_cli("inspect", file).stderr
    dataset = build_dataset(read_table(file, sheet="*"))
    assert dataset.inputs.to_dict("list") == {"Age": [41, 42, 43, 61, 62], "Size": [5, 6, 7, 20, 30]}
    assert dataset.target.tolist() == [0, 0, 0, 1, 1]
    assert finding(dataset, "Did not join").message.startswith("Did not join 'About':")


def test_a_tick_that_a_sheet_lacks_is_not_known_there():
    sheets = {"2023": rows_with({"pain": ["x", "x", "", ""]}), "2024": rows_with({}, 10)}
    dataset = build_dataset(read_table(as_workbook(sheets), sheet="*"))
    assert dataset.cells["pain"].tolist() == ["x", "x", "blank", "blank"] * 10 + [""] * 10
    assert "'pain'" in finding(dataset, "Some sheets lack").message


def test_the_name_of_a_joined_sheet_is_no_input():
    dataset = build_dataset(read_table(as_workbook({"2023": rows_with({}), "2024": rows_with({}, 10)}), sheet="*"))
    assert (len(dataset.cells), list(dataset.inputs)) == (50, ["age"])


def test_curly_quotes_from_windows_are_decoded():
    cells = ["très dense", "patient’s “café au lait” spot", "hétérogène"]
    table = read_table(as_csv(rows_with({"tissue": cells})).encode("cp1252"))
    assert table.cells["tissue"][:3].tolist() == cells


def test_a_cell_merged_downwards_holds_for_its_rows():
    content = as_workbook({"Cases": rows_with({"patient": "ABCDEF"}, 6)}, merge="C2:C4")
    assert dataset_of(content).patients.tolist() == [0, 0, 0, 1, 2, 3]


def picture():
    file = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(file, "png")
    return file.getvalue()


def with_line(place, line):
    lines = as_csv(rows_with({"notes": ["two\nlines", *[""] * 39]})).splitlines()
    return "\n".join([*lines[: place - 1], line, *lines[place - 1 :]]).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"age,diagnosis\n", "no rows"),
        (picture(), "a picture, not a table"),
        (b"%PDF-1.7\n1 0 obj", "PDF|pdf"),
        (b'[{"age": 50, "diagnosis": "B"}]', "JSON"),
        (b"<html><table><tr><td>1, 2</td></tr></table></html>", "web page"),
        (b"age\n50\n60\n", "No columns"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"PAR1 cut short", "Parquet file is damaged"),
        (b"@relation r\n@attribute a numeric\n@data\n1,2\n", "ARFF"),
        (with_line(10, "50,benign,61,malignant,"), "Line 10 has 5 fields where the table has 3"),
        (with_line(10, "50,benign"), "Line 10 has 2 fields"),
        (with_line(43, "50"), "Line 43 has 1 field "),
        (with_line(30, '50,benign,"left open'), "Line 30 opens a quotation mark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_table(content)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_BYTES", 100), ("MAX_ROWS", 19), ("MAX_COLUMNS", 4), ("MAX_CELLS", 99)]
)
@pytest.mark.parametrize("way", ["code fence", "parquet", "arff"])
def test_limits_hold_in_every_format(monkeypatch, limit, value, way):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        dataset_of(WAYS[way]())


def test_a_small_file_that_unpacks_to_a_large_one_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5 * limits.MB)
    file = io.BytesIO(as_workbook({"Cases": ROWS}))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 6 * limits.MB)
    for content in (file.getvalue(), pd.DataFrame({"note": ["x" * 10_000] * 600}).to_parquet()):
        assert len(content) < 50_000
        with pytest.raises(InputError, match="unpacks to 6 MB"):
            read_table(content)


def test_a_stray_cell_far_outside_the_table_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_MEMORY", 100 * limits.MB)
    content = as_workbook({"Cases": [*ROWS, *[[]] * 5000, [*[None] * 4000, "stray"]]})
    with pytest.raises(InputError, match="stray cells"):
        read_table(content)


def test_progress_is_reported_to_the_end():
    shares = []
    read_table(as_csv(rows_with({"note": ["x" * 200]}, 30_000)).encode(), on_progress=shares.append)
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1


def test_exported_text_cannot_start_a_formula():
    frame = pd.DataFrame({"=name": ["=1+1", "+A1", "-A1", "@SUM(A1)", "-1.5", "plain"], "score": -1.5})
    header, *rows = csv.reader(to_csv(frame).decode().splitlines())
    assert header == ["'=name", "score"]
    assert [row[0] for row in rows] == ["'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "-1.5", "plain"]
    assert {row[1] for row in rows} == {"-1.5"}


def test_the_browser_takes_whatever_the_stated_limit_allows():
    config = tomllib.loads((Path(__file__).parents[2] / ".streamlit" / "config.toml").read_text())
    # Streamlit's uploader counts a megabyte as a million bytes, except on Windows.
    assert config["server"]["maxUploadSize"] * 10**6 == limits.MAX_BYTES >= 200 * 2**20
