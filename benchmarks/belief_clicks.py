"""How soon the answer follows a click on the entry page, in Chromium: python -m benchmarks.belief_clicks"""

import shutil
import statistics
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.browser.driving import running_server, settle, visit

# Clicks a clue's second outcome, which picks or clears it, and waits for the frame that shows the new curve.
_TIMED_CLICK = """row => new Promise(done => {
    const answer = document.querySelector('[class*=st-key-belief-answer]');
    const curve = () => answer.querySelector('img')?.alt;
    const before = curve(), start = performance.now();
    new MutationObserver((_, watcher) => {
        if (!curve() || curve() === before) return;
        watcher.disconnect();
        requestAnimationFrame(() => done(performance.now() - start));
    }).observe(answer, {subtree: true, childList: true, attributes: true});
    document.querySelectorAll('[class*=belief-clues] [role=radiogroup]')[row].children[1].click();
})"""


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder) / "home") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(120_000)
        visit(page, f"{server.url}/belief_entry")
        process, waits = psutil.Process(server.process.pid), []
        start = sum(process.cpu_times()[:2])
        for row in range(10):
            waits.append(page.evaluate(_TIMED_CLICK, row))
            settle(page)
        work = 1000 * (sum(process.cpu_times()[:2]) - start) / len(waits)
    print("| Clicks | Median wait (ms) | Longest (ms) | Server CPU a click (ms) |\n|---:|---:|---:|---:|")
    print(f"| {len(waits)} | {statistics.median(waits):.0f} | {max(waits):.0f} | {work:.0f} |")


if __name__ == "__main__":
    main()
