import pytest

from biopsybench.errors import InputError
from biopsybench.tables.reading import read_table
from tests.tables.made_up import as_csv, rows_with


@pytest.mark.parametrize(
    "header",
    [
        [["Age", "Result", "Imaging", ""], ["", "", "Size", "BI-RADS"]],
        [["Age", "", "Imaging", ""], ["", "Result", "Size", "BI-RADS"]],
        [["Clinical", "Result", "Imaging", ""], ["Age", "", "Size", "BI-RADS"]],
    ],
)
def test_a_header_of_two_rows_is_joined(header):
    _, *rows = rows_with({"size": [4.5, 9, 12], "category": "345"})
    table = read_table(as_csv([*header, *rows]).encode())
    assert (table.names, len(table.cells)) == (["Age", "Result", "Size", "BI-RADS"], 40)


def test_a_first_row_that_counts_up_is_data_under_a_header():
    table = read_table(b"truth,a,b,c\n0,1,2,3\n0,3,1,1\n1,3,2,2\n1,5,4,4\n")
    assert (table.names, len(table.cells)) == (["truth", "a", "b", "c"], 4)


def test_numbered_columns_beside_a_named_one_are_a_header():
    table = read_table(("0,1,2,3,group\n" + "0.5,2,7,1.5,0\n0.1,3,2,4.5,1\n" * 10).encode())
    assert (table.names, len(table.cells)) == (["0", "1", "2", "3", "group"], 20)


@pytest.mark.parametrize(("last", "rows"), [(["Min Testa", 50, "benign"], 41), (["Min age", 30, ""], 40)])
def test_a_last_patient_called_min_is_no_summary(last, rows):
    cases = [[f"Name {place}", *row] for place, row in enumerate(rows_with({}))]
    assert len(read_table(as_csv([*cases, last]).encode()).cells) == rows


def without_empty_ends(rows):
    return "".join(line.rstrip(",") + "\n" for line in as_csv(rows).splitlines()).encode()


@pytest.mark.parametrize("every", [2, 3, 20])
def test_lines_may_leave_out_their_last_empty_fields(every):
    rows = rows_with({"grade": ["", 2, "", ""], "notes": ["seen again", *[""] * (every - 1)]})
    table = read_table(without_empty_ends([["Audit"], *rows]))
    assert [table.names, *table.cells.to_numpy().tolist()] == [list(map(str, row)) for row in rows]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"age,size,class\n" + b"50,4,B\n61,9,M\n" * 5 + b"47,B\n52,M\n50,4,B\n", 12),
        (b"age size nodes\n" + b"50 4 0\n61 9 2\n" * 5 + b"47   1\n52   0\n50 4 1\n", 12),
        (b"age,class,notes\n50,B,cyst seen\n" + b"50,B\n61,M\n" * 5 + b"47,came back\n50,B\n", 13),
        (b"class size depth side\n" + b"B 12 4 left\nM 30 9 right\n" * 5 + b"M    7\nB    2\nB 12 4 left\n", 12),
        (b"age,size, mm,class\n" + b"50,4,B\n61,9,M\n" * 5, 1),
    ],
)
def test_short_lines_are_refused_where_their_fields_may_have_slid(content, line):
    with pytest.raises(InputError, match=f"Line {line} "):
        read_table(content)


def test_the_mias_list_gets_its_names_though_normal_breasts_have_short_lines():
    lines = [
        "mdb901 G CIRC B 500 400 90",
        "mdb902 D NORM",
        "mdb903 D NORM",
        "mdb904 F NORM",
        "mdb905 F SPIC M 30 62 11",
    ]
    table = read_table("\n".join(lines * 2).encode())
    assert table.cells["y from bottom"].tolist() == ["400", "", "", "", "62"] * 2


def test_each_row_knows_how_far_it_lies_below_the_header():
    header, *rows = rows_with({}, 4)
    table = read_table(as_csv([["Audit"], header, *rows[:2], [], rows[2], header, rows[3]]).encode())
    assert table.lines.tolist() == [1, 2, 4, 6]
