import pytest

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
