import pytest

from biopsybench.errors import InputError
from biopsybench.tables.conform import conform
from biopsybench.tables.reading import read_table
from tests.tables.made_up import dataset_with, finding

TRAINED = {"shape": ["round", "oval", "irregular"], "tissue": ["fatty", "dense", "mixed"], "pain": ["no", "no", "yes"]}


def conformed(text, columns=TRAINED):
    return conform(read_table(text.encode()), dataset_with(columns).with_role("input"))


def test_order_case_and_coding_of_a_later_file_do_not_matter():
    inputs = conformed("PAIN;Tissue;extra;Mass shape;Age (years)\n1;MIXED;x;4;61,5\nfalse;fatty;y;1;40\n").inputs
    assert inputs.astype(object).to_numpy().tolist() == [
        [61.5, "irregular", "mixed", "yes"],
        [40, "round", "fatty", "no"],
    ]
    assert inputs.dtypes.equals(dataset_with(TRAINED).inputs.dtypes)


def test_every_row_is_kept_and_what_cannot_be_used_is_a_finding():
    inputs, findings, _ = conformed("age,shape,tissue,pain\n50,oval,scarred,no\n999,lobular,dense,\n60,oval,fatty,no\n")
    assert inputs.isna().sum(axis=1).tolist() == [1, 3, 0]
    assert [finding(findings, each).rows for each in ("'scarred'", "'lobular'", "999")] == [(1,), (2,), (2,)]


def test_measurements_are_matched_by_their_words():
    columns = {"mean radius": [9.5, 12, 20], "radius error": [0.2, 0.3, 0.9]}
    assert conformed("radius_se,radius_mean,age\n0.4,15,50\n", columns).inputs.loc[1].tolist() == [50, 15, 0.4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,shape,pain\n50,oval,no\n", "needs 'tissue'"),
        ("age,shape,tissue,pain\n50,oval,1,no\n60,oval,2,no\n", "the model knows 'dense', 'fatty' and 'mixed'"),
        ("age,shape,tissue,pain\nold,oval,dense,no\n", "Row 1 gives 'age' as 'old'"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        conformed(text)


@pytest.mark.parametrize("text", ["age,size (cm)\n50,1.5\n", "age,size (mm)\n50,1.5 cm\n"])
def test_another_unit_is_never_taken_for_the_models(text):
    with pytest.raises(InputError, match="mm"):
        conformed(text, {"size (mm)": [12, 20, 31]})


def test_an_empty_cell_is_unticked_in_a_later_file_too():
    assert conformed("age,pain\n50,\n60,\n", {"pain": ["x", "", ""]}).inputs["pain"].tolist() == ["blank"] * 2


@pytest.mark.parametrize("tick", ["yes", "1"])
def test_yes_and_no_in_a_later_file_are_ticked_and_unticked(tick):
    inputs = conformed("age,pain\n50,Y\n60,no\n70,1\n40,0\n", {"pain": [tick, "", ""]}).inputs
    assert inputs["pain"].tolist() == [tick, "blank"] * 2
