import io
import zipfile

from playwright.sync_api import expect

from biopsybench.imaging.examples import example_zip
from biopsybench.imaging.sources import pack
from tests.browser.driving import main_text, settle, upload, visit


def press(page, name):
    page.get_by_role("radio", name=name).click()
    settle(page)


def pictures(page, count):
    shown = page.get_by_test_id("stMain").locator("img")
    expect(shown).to_have_count(count)
    settle(page)
    return shown.evaluate_all("all => all.map(each => each.src)")


def test_from_whole_mammograms_to_compare(page, server, tmp_path):
    with zipfile.ZipFile(io.BytesIO(example_zip("mammograms"))) as example:
        files = {name: example.read(name) for name in example.namelist()}
    (tmp_path / "labels.csv").write_bytes(files.pop("labels.csv"))
    files["synthetic_030.png"] = files["synthetic_030.png"][:999]
    (tmp_path / "images.zip").write_bytes(pack(files.items()))

    visit(page, f"{server.url}/images")
    press(page, "Whole mammograms")
    upload(page, tmp_path / "images.zip")
    upload(page, tmp_path / "labels.csv", place=1)
    expect(page.get_by_role("button", name="Measure the images")).to_be_visible()
    drawn = pictures(page, 3)
    press(page, "bottom left")
    expect(page.get_by_text("count y from the top")).to_be_visible()
    assert not set(drawn) & set(pictures(page, 3))
    press(page, "top left")

    page.get_by_role("button", name="Measure the images").click()
    expect(page.get_by_text("29 lesions: 14 malignant")).to_be_visible()
    settle(page)
    assert "synthetic_030.png (row 30): left out, because it is damaged" in main_text(page)

    page.get_by_text("Also raw pixels").click()
    settle(page)
    page.get_by_role("button", name="Train the papers' networks").click()
    # Workers yield to everything else on a busy machine.
    expect(page.get_by_text("Where does it go wrong?")).to_be_visible(timeout=600_000)
    settle(page)
    for wanted in ("tells these images apart", "(specificity)", "calcification", "Tested on only 20 cases"):
        assert wanted in main_text(page)
    regions = pictures(page, 12)
    press(page, "Patches")
    expect(page.get_by_text("All that the two-stage network sees")).to_be_visible()
    patches = pictures(page, 12)
    assert not set(regions) & set(patches)
    # A picture with an address of its own could be fetched by anyone who had that address.
    assert all(each.startswith("data:image/") for each in [*drawn, *regions, *patches])

    page.get_by_role("link", name="Compare the models").click()
    page.wait_for_url("**/compare?*")
    expect(page.get_by_text("would have avoided biopsy").first).to_be_visible()
    settle(page)
    assert "single_stage" in main_text(page) and "Something went wrong" not in main_text(page)
    assert not list((server.home / "uploads").iterdir())
