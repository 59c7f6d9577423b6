"""Each feature as a person uses it in Chromium, on a server that has just started, so first visits pay for imports."""

import os
import re
import shutil
from contextlib import ExitStack
from functools import partial

from playwright.sync_api import sync_playwright

from biopsybench.imaging.sources import pack
from tests.browser.conftest import QUIET_FLAGS
from tests.browser.driving import choose, main_text, running_server, settle, upload, visit

_IDLE = """() => document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'
    && !document.querySelector('[data-stale=true]')"""
# Resolves when the run that a click starts has ended and been drawn.
_CLICK = f"""control => new Promise((done, fail) => {{
    setTimeout(() => fail('The click started no run.'), 60000);
    const app = document.querySelector('[data-testid=stApp]');
    new MutationObserver((_, watcher) => {{
        if (!({_IDLE})()) return;
        watcher.disconnect();
        requestAnimationFrame(() => done());
    }}).observe(app, {{attributeFilter: ['data-test-script-state']}});
    control.click();
}})"""


class Person:
    def __init__(self, page):
        self.page, self.main = page, page.get_by_test_id("stMain")

    def to_press(self, role, name):
        return self._to_click(self.main.get_by_role(role, name=name).last)

    def to_open(self, title):
        return self._to_click(self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True))

    def _to_click(self, control):
        """Return the click alone. Finding a control by its role keeps the browser busy, and is none of her wait."""
        self.has_intervals()
        settle(self.page)
        return partial(control.element_handle().evaluate, _CLICK)

    def press(self, role, name):
        self.to_press(role, name)()

    def open(self, title):
        self.to_open(title)()

    def has_intervals(self):
        self.page.wait_for_function("() => !document.body.textContent.includes('Intervals are pending')", polling=50)

    def sees(self, words):
        self.main.get_by_text(words).first.wait_for()
        self.page.wait_for_function(_IDLE)

    def gives(self, file, words, place=0):
        self.page.locator("input[type=file]").nth(place).set_input_files(file)
        self.sees(words)

    def trains(self, words):
        self.main.get_by_role("button", name=re.compile("Train$")).click()
        self.sees("fits done")
        self.main.get_by_role("button", name="See the results").click()
        self.sees(words)

    def downloads(self, name):
        with self.page.expect_download():
            self.main.get_by_role("link", name=name).first.click()

    def adds(self, file):
        self.open("Data")
        self.main.get_by_text("Add an example or your own file").click()
        upload(self.page, file)


def page_steps(folder):
    with sync_playwright() as playwright, ExitStack() as stack:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_FLAGS).new_page()
        page.set_default_timeout(240_000)
        started = []

        def start():
            started.append(stack.enter_context(running_server(folder / "server" / "home")))
            page.goto(started[0].url)
            page.get_by_text("The short answer").wait_for()

        yield "Start", os.getpid(), start
        visit(page, started[0].url)
        for feature, step in _walk(Person(page), folder):
            if feature != "Compare: its intervals":
                settle(page)
            yield feature, started[0].process.pid, step
            if "Something went wrong" in main_text(page):
                raise RuntimeError(started[0].log.read_text())


def _walk(she, folder):
    """What is done between the steps is not timed."""
    she.open("Data")
    yield "Read a table", partial(she.gives, folder / "lesions.csv", "Save the dataset")
    she.press("button", "Save the dataset")
    she.press("button", "Train models on it")
    yield "Train and compare", partial(she.trains, "Is any difference clear?")
    yield "Compare: another target", she.to_press("radio", "95% of them")
    yield "Compare: its intervals", she.has_intervals
    for tab in ("BI-RADS categories", "Beside the radiologist", "Usefulness", "Subgroups", "Cases"):
        yield f"Compare: {tab}", she.to_press("tab", tab)
    for title in ("Data", "Train", "Compare", "Formula", "Explain", "One patient", "Plan a study"):
        yield f"Open {title}", she.to_open(title)
    opening = she.to_open("Report")
    yield "Report", lambda: (opening(), she.downloads("report"))
    she.open("Freeze and validate")
    freezing = she.to_press("button", "Freeze")
    yield "Freeze", lambda: (freezing(), she.sees("Another site's file"))

    def validate():
        she.gives(folder / "elsewhere.csv", "Validate on")
        she.main.get_by_role("button", name="Validate on").click()
        she.sees("have had 1 validation")

    yield "Validate", validate
    she.press("radio", "Score a file")
    yield "Score a file", partial(she.gives, folder / "lesions.csv", "The model scored")

    she.open("Scores from elsewhere")
    upload(she.page, folder / "scores.csv")
    choose(she.page, "Columns of scores", "vendor a")
    she.page.keyboard.press("Escape")
    comparing = she.to_press("button", "Compare")
    yield "Scores from elsewhere", lambda: (comparing(), she.sees("Is any difference clear?"))

    she.open("Read a case")
    yield "Belief, one case", she.to_press("radio", "moderate")
    she.open("Series")
    yield "Belief, a series", partial(she.gives, folder / "series.csv", "In which band")

    she.adds(folder / "follow_up.csv")
    she.main.get_by_role("button", name="Save the dataset").click()
    she.main.get_by_role("button", name="Train models on it").click()
    yield "Prognosis", partial(she.trains, "Metrics (CSV)")

    (folder / "images.zip").write_bytes(pack((each.name, each.read_bytes()) for each in (folder / "images").iterdir()))
    she.open("Images")
    upload(she.page, folder / "images.zip")
    she.gives(folder / "labels.csv", "Measure the images", place=1)

    def measure_and_train():
        for button in ("Measure the images", "Train the papers' networks"):
            she.main.get_by_role("button", name=button).click()
        she.sees("Where does it go wrong?")

    yield "Images", measure_and_train
