import pytest

from biopsybench.tables.examples import load_example
from tests.tables.made_up import as_csv, as_workbook, rows_with
from tests.tables.test_public_files import OUTSIDE

THREE = rows_with({"diagnosis": ["benign", "malignant", "benign", "normal"], "Surname": ["Testa", "Probe", "Essai"]})


def press(page, label):
    return next(button for button in page.button if button.label == label).click().run()


def upload(page, content, name="cases.csv"):
    return page.file_uploader[0].set_value((name, content, "application/octet-stream")).run()


def headline(page):
    assert not page.exception and not page.error
    return next(each.value for each in page.subheader if "%" in each.value).replace("\\", "")


def test_an_answer_is_asked_once_and_forgotten_with_its_dataset(open_page, workspace):
    page = upload(open_page("data"), as_csv(THREE).encode())
    assert next(button for button in page.button if button.label == "Save the dataset").disabled
    page.radio[0].set_value("leave out").run()
    assert headline(page).startswith("30 lesions: 10 malignant")
    assert "Surname" in page.info[0].value and workspace.datasets() == []
    press(page, "Save the dataset")
    (stored,) = workspace.datasets()
    assert list(workspace.dataset(stored.id).cells) == ["age", "diagnosis"]

    assert headline(upload(open_page("data"), as_csv(THREE[:21]).encode())).startswith("15 lesions")
    workspace.delete(stored.id)
    assert upload(open_page("data"), as_csv(THREE).encode()).radio[0].value is None


def test_a_bad_file_is_explained_and_leaves_stored_data_alone(open_page, workspace, mammographic):
    id = workspace.add_dataset(mammographic)
    page = upload(open_page("data"), as_csv(rows_with({"diagnosis": ["benign"]})).encode())
    assert "only one class" in page.error[0].value
    assert headline(press(page, "Cancel")).startswith("830 lesions")
    assert [each.id for each in workspace.datasets()] == [id]


def test_pasted_cells_and_a_swapped_meaning(open_page):
    page = open_page("data")
    page.text_area[0].set_value(as_csv(rows_with({"diagnosis": [0, 0, 0, 1]}), delimiter="\t")).run()
    assert headline(page).startswith("40 lesions: 10 malignant")
    for value, meaning in {"0": "positive", "1": "negative"}.items():
        next(box for box in page.selectbox if box.label == f"“{value}” counts as").set_value(meaning).run()
    assert headline(page).startswith("40 lesions: 30 malignant")


def test_another_sheet_can_be_chosen(open_page):
    page = upload(open_page("data"), as_workbook({"All": rows_with({}), "Pilot": rows_with({}, 10)}), "cases.xlsx")
    assert headline(page).startswith("40 lesions")
    assert headline(page.selectbox[0].set_value("Pilot").run()).startswith("10 lesions")
    assert headline(page.selectbox[0].set_value("*").run()).startswith("50 lesions")


@pytest.mark.parametrize("name", ["wisconsin_graded", "rotterdam"])
def test_revising_keeps_the_original_and_its_credit(open_page, workspace, name):
    original = load_example(name)
    workspace.add_dataset(original)
    press(press(open_page("data"), "Change roles"), "Save the dataset")
    revised, _ = (workspace.dataset(each.id) for each in workspace.datasets())
    assert (revised.hash, revised.schema.credit) == (original.hash, original.schema.credit)


@pytest.mark.slow
@pytest.mark.parametrize("name", OUTSIDE)
def test_public_files_through_the_page(open_page, workspace, shared, name):
    page = upload(open_page("data"), (shared / "data" / "outside" / name).read_bytes())
    headline(press(page, "Save the dataset"))
    dataset = workspace.dataset(workspace.datasets()[0].id)
    assert (len(dataset.cells), dataset.positive.sum()) == OUTSIDE[name][:2]
