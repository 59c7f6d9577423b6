from playwright.sync_api import expect

from biopsybench.reports.demonstration.story import shipped_story
from tests.browser.driving import choose, click, main_text, settle, visit


def fetch(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).first.click()
    return download.value


def test_a_visitor_walks_through_the_demonstration_and_leaves_with_a_report(new_page, server, tmp_path):
    page, story = new_page(), shipped_story()
    visit(page, server.url)
    expect(page.get_by_role("heading", name=story.answer.answer)).to_be_in_viewport()
    expect(page.get_by_role("heading", level=2)).to_have_count(7)
    expect(page.locator(".katex").first).to_contain_text("age")
    before = main_text(page)

    page.get_by_role("radio", name="95% of them").click()
    spared = story.decisions["95% of them"]["spared"][0]
    expect(page.get_by_role("row", name="Genetic programming").first).to_contain_text(f"{spared:.0f} (")
    age = page.get_by_role("spinbutton", name="Age")
    risk = page.get_by_role("heading", name="with these findings")
    usual = risk.inner_text()
    age.fill("85")
    age.press("Enter")
    expect(risk).not_to_have_text(usual)

    other = new_page()
    visit(other, server.url)
    assert main_text(other) == before

    fetch(page, "This study's report").save_as(tmp_path / "report.html")
    other.goto((tmp_path / "report.html").as_uri())
    expect(other.locator(".answer")).to_have_text(story.answer.answer)
    assert other.evaluate("[...document.images].every(image => image.naturalWidth > 0) && document.images.length") > 5
    other.emulate_media(media="print")
    # What A4 and US Letter both leave inside the margins, in pixels.
    other.set_viewport_size({"width": 657, "height": 935})
    assert other.locator(".summary").bounding_box()["height"] < 935

    click(page, "Explore a copy of this study")
    expect(page.get_by_role("tab", name="ROC curves")).to_be_visible()
    settle(page)
    click(page, "Report")
    choose(page, "Figure", "ROC curves")
    assert b"radiologist" in fetch(page, "SVG").path().read_bytes()
