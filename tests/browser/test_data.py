from playwright.sync_api import expect

from tests.browser.driving import click, main_text, settle, upload, visit
from tests.tables.made_up import as_csv, rows_with


def test_a_file_is_questioned_corrected_saved_and_deleted(page, server, tmp_path):
    columns = {
        "diagnosis": ["benign", "malignant", "benign", "normal"],
        "![x](http://example.invalid/x.png)": [1.5, 4, 9],
        "Surname": ["Testa", "Probe", "Essai"],
    }
    (file := tmp_path / "clinic.csv").write_text(as_csv([["Audit"], [], *rows_with(columns)], delimiter=";"))
    visit(page, f"{server.url}/data")
    upload(page, file)
    page.get_by_role("radio", name="benign").press("Space")
    expect(page.get_by_role("heading", name="40 lesions: 10 malignant")).to_be_visible()
    settle(page)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name="30 lesions: 10 malignant")).to_be_visible()
    expect(page.get_by_text("Dropped 'Surname' before anything is stored")).to_be_visible()

    page.get_by_text("Check or change").click()
    settle(page)
    grid = page.get_by_test_id("data-grid-canvas")
    grid.scroll_into_view_if_needed()
    page.mouse.click(grid.bounding_box()["x"] + 20, grid.bounding_box()["y"] + 52)
    expect(page.get_by_test_id("glide-cell-0-0")).to_have_attribute("aria-selected", "true")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.get_by_role("option", name="ignored").click()
    expect(page.get_by_text("Models learn from ![x]")).to_be_visible()

    click(page, "Save the dataset")
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(1)
    chart, plot = page.get_by_test_id("stPlotlyChart"), page.locator(".nsewdrag")
    assert plot.bounding_box()["width"] > 0.7 * chart.bounding_box()["width"]
    assert "Testa" not in main_text(page)
    click(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("earlier backups")
    click(page, "Delete for good")
    expect(page.get_by_role("heading", name="Start with an example")).to_be_visible()
