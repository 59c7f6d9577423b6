"""How soon the answer follows a click on the entry page, in Chromium: python -m benchmarks.belief_clicks"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.browser.driving import running_server, visit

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
        process, meter = psutil.Process(server.process.pid), browser.new_browser_cdp_session()

        def seconds_of_cpu() -> np.ndarray:
            chromium = meter.send("SystemInfo.getProcessInfo")["processInfo"]
            return np.array([sum(process.cpu_times()[:2]), sum(each["cpuTime"] for each in chromium)])

        waits, work = [], []
        for row in range(10):
            start = seconds_of_cpu()
            waits.append(page.evaluate(_TIMED_CLICK, row))
            work.append(1000 * (seconds_of_cpu() - start))
            page.wait_for_timeout(1000)
    print("| Clicks | Median wait (ms) | Longest (ms) | Server CPU a click (ms) | Browser CPU a click (ms) |")
    print("|---:|---:|---:|---:|---:|")
    figures = [len(waits), np.median(waits), max(waits), *np.mean(work, axis=0)]
    print("|", " | ".join(f"{each:.0f}" for each in figures), "|")


if __name__ == "__main__":
    main()
