import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import choose, main_text, settle, upload, visit


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return pd.read_csv(io.BytesIO(download.value.path().read_bytes()))


def press(page, name, most_tabs):
    """Reach a control by Tab alone, and press Enter on it."""
    settle(page)
    for _ in range(most_tabs):
        page.keyboard.press("Tab")
        if page.evaluate(
            "name => document.activeElement.matches('button, a') && "
            "document.activeElement.innerText.trim().split('\\n').at(-1) === name",
            name,
        ):
            return page.keyboard.press("Enter")
    raise AssertionError(f"{name} is not within {most_tabs} presses of Tab")


def test_an_example_reaches_its_answer_by_keyboard_in_three_steps_and_survives_a_refresh(page, server):
    visit(page, f"{server.url}/data")
    press(page, "Train on it", 8)
    page.get_by_text("Name of the study").wait_for()
    press(page, "Train", 12)
    expect(page.get_by_text("of 33 fits done")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="See the results").wait_for()
    press(page, "See the results", 3)

    expect(page.get_by_role("heading", name="Among lesions sent to biopsy")).to_contain_text("radiologist's own")
    expect(page.locator(".js-plotly-plot .legendtext")).to_have_text(["gp", "dgp", "logistic", "radiologist"])
    auc = downloaded(page, "Metrics (CSV)").query("metric == 'auc'").set_index("model")["value"]
    assert auc[["gp", "dgp", "logistic"]].between(0.85, 0.89).all()
    assert len(downloaded(page, "Predictions (CSV)").query("model == 'gp'")) == 830

    page.get_by_role("tab", name="Cases").click()
    missed = int(page.get_by_test_id("stMetricValue").nth(1).inner_text())
    expect(page.get_by_text(f"Cancers missed by gp: {missed} ")).to_be_visible()
    page.get_by_role("tab", name="Formula").click()
    expect(page.get_by_role("link", name="Explore the formulas")).to_be_visible()

    page.get_by_text("Drag the threshold").click()
    page.get_by_role("slider", name="Flag a risk").press("End")
    expect(page.get_by_role("heading", name="exploratory threshold of 100%")).to_be_visible()
    page.get_by_role("button", name="Report").click()
    expect(page.get_by_text("It says:").locator("..")).to_contain_text("exploratory threshold of 100%")


def test_uploaded_scores_get_the_comparison_and_their_name_stays_text(page, server, reference, tmp_path):
    scores = pd.read_csv(reference / "scores.csv")
    name = "![x](//example.invalid/a.png) <b>v</b>"
    scores.rename(columns={"logistic": name}).to_csv(tmp_path / "vendor.csv", index=False)
    visit(page, f"{server.url}/scores")
    upload(page, tmp_path / "vendor.csv")
    choose(page, "Columns of scores", name)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Compare", exact=True).click()
    page.get_by_role("tab", name="ROC curves").wait_for()
    settle(page)
    expected = pd.read_csv(reference / "scores_metrics.csv").query("model == 'logistic' and metric == 'auc'").iloc[0]
    assert f"{expected['value']:.3f} ({expected['lower']:.3f} to {expected['upper']:.3f})" in main_text(page)
    assert main_text(page).count(name) >= 4
