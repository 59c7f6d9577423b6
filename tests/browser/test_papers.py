from playwright.sync_api import expect

from tests.browser.driving import choose, click, main_text, settle, visit


def test_the_lymph_node_paper_is_reproduced_and_explained(page, server):
    visit(page, f"{server.url}/papers")
    for left_out in ("Ludwig 2010", "Xcyt", "Prognosis", "Prognosis in Rotterdam"):
        click(page, left_out)
    page.get_by_role("spinbutton", name="Runs").fill("1")
    page.keyboard.press("Enter")
    settle(page)
    click(page, "Reproduce the papers")
    page.get_by_role("tab", name="Lymph nodes").click()
    expect(page.get_by_text("What differs, and why?")).to_be_visible()
    assert "83.3%" in main_text(page)
    assert "1 run of 10-fold cross-validation on 2,982 patients" in main_text(page)

    page.get_by_role("link", name="Explain", exact=True).click()
    expect(page.get_by_text("Best combinations")).to_be_visible()
    choose(page, "Model", "Logistic regression")
    assert "makes a node-positive outcome likelier" in main_text(page)
    assert "malignant" not in main_text(page)
