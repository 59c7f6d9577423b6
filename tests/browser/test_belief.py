import json

from playwright.sync_api import expect

from biopsybench.belief.files import shipped_network
from tests.browser.driving import click, settle, visit


def answer(page, clues, evidence):
    for clue in clues:
        group = page.get_by_role("radiogroup", name=f"**{clue.title}**")
        group.get_by_role("radio", name=evidence[clue.name], exact=True).click()
    settle(page)


def test_ten_clicks_enter_a_case_that_is_saved_and_reopened(page, server, reference):
    evidence, expected = json.loads((reference / "belief_cases.json").read_text())["typical_malignant"].values()
    clues, main = shipped_network().clues, page.get_by_test_id("stMain")
    visit(page, f"{server.url}/belief_entry")
    answer(page, clues[:5], evidence)
    expect(main).to_contain_text("5 of 10 clues to go")

    page.get_by_role("link", name="Saved cases").click()
    expect(main).to_contain_text("No case has been saved yet")
    main.get_by_role("link", name="Read a case").click()
    expect(main).to_contain_text("5 of 10 clues to go")
    page.reload()
    expect(main).to_contain_text("5 of 10 clues to go")

    answer(page, clues[5:], evidence)
    expect(page.get_by_role("heading", name="Malignant: >99% malignant")).to_be_visible()
    page.get_by_label("Slide number").fill("S27-114")
    click(page, "Save")
    expect(main).to_contain_text("Saved as S27-114")
    click(page, "New case")
    expect(main).to_contain_text("10 of 10 clues to go")

    page.get_by_role("link", name="Saved cases").click()
    page.get_by_role("radio", name="Malignant", exact=True).click()
    expect(main).to_contain_text("Revision 2.")
    click(page, "Reopen")
    expect(page.get_by_label("Slide number")).to_have_value("S27-114")
    chosen = page.locator("[class*=belief-clues]").get_by_role("radio", checked=True)
    expect(chosen).to_have_text(list(evidence.values()))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    exported = json.loads(download.value.path().read_text())
    assert (exported["biopsy"], exported["result"]["note"]) == ("malignant", "teaching example")
    assert exported["result"]["hamming"] == expected["hamming"]


def test_a_matrix_cell_outlasts_a_page_change_and_a_refresh(page, server):
    main = page.get_by_test_id("stMain")
    visit(page, f"{server.url}/belief_networks?view=Edit")
    page.get_by_test_id("stDataFrame").first.click(position={"x": 60, "y": 52})
    for keys in ["ArrowRight", "Enter"]:
        page.keyboard.press(keys, delay=200)
    page.locator(".gdg-input").fill("0.9")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("Not applied yet")

    page.get_by_role("link", name="Saved cases").click()
    expect(main).to_contain_text("What became of the cases")
    page.get_by_role("link", name="Networks").click()
    page.get_by_role("tab", name="Edit").click()
    expect(main).to_contain_text("Not applied yet")
    page.reload()
    click(page, "Apply")
    expect(main).to_contain_text("Make them sum to 1")
    click(page, "Undo my typing")
    expect(main).not_to_contain_text("Not applied yet")
