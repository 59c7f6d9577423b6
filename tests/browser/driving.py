"""Starting a real server, and using its pages as a person would."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout


@dataclass
class Server:
    url: str
    home: Path
    log: Path
    process: subprocess.Popen

    @property
    def owner_link(self):
        return re.search(r"http://\S+token=\S+", self.log.read_text())[0]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def running_server(home, *options, port=None, env=None, command=(sys.executable, "-m", "biopsybench", "serve")):
    port = port or free_port()
    home.mkdir(parents=True, exist_ok=True)
    log = home.parent / f"server-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port), *options],
            env={**os.environ, "BIOPSYBENCH_HOME": str(home), "PYTHONUNBUFFERED": "1", **(env or {})},
            cwd=home.parent,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    server = Server(f"http://127.0.0.1:{port}", home, log, process)
    try:
        _wait_until_listening(server)
        yield server
    finally:
        _stop(process)


def _wait_until_listening(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(900):
        assert server.process.poll() is None, server.log.read_text()
        try:
            direct.open(f"{server.url}/_stcore/health", timeout=5).close()
            return
        except urllib.error.HTTPError:
            return
        except OSError:
            time.sleep(0.1)
    raise TimeoutError(server.log.read_text())


def _stop(process):
    if process.poll() is not None:
        return
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    process.terminate()
    for survivor in psutil.wait_procs(family, timeout=10)[1]:
        survivor.kill()


def settle(page):
    """Wait until the page has finished running and nothing on it is stale."""
    page.wait_for_function(
        """() => {
            const app = document.querySelector('[data-testid=stApp]');
            const idle = app?.dataset.testScriptState === 'notRunning'
                && app.dataset.testConnectionState === 'CONNECTED'
                && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
            window.idleSince = idle ? window.idleSince ?? performance.now() : null;
            if (!idle || performance.now() - window.idleSince < 250) return false;
            window.idleSince = null;
            return true;
        }""",
        polling=30,
    )


def visit(page, url):
    page.goto(url)
    page.get_by_role("heading", level=1).first.wait_for()
    settle(page)


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def choose(page, label, option):
    """Pick an option from a select box."""
    box = page.get_by_role("combobox", name=label).first
    box.wait_for()
    for _ in range(10):
        settle(page)
        box.click()
        # The list closes again if the page moves or redraws under it.
        with contextlib.suppress(PlaywrightTimeout):
            page.get_by_role("option", name=option).first.click(timeout=5000)
            return settle(page)
        page.keyboard.press("Escape")
    raise AssertionError(f"{label} does not offer {option}")


def upload(page, *paths, place=0):
    page.locator("input[type=file]").nth(place).set_input_files(paths)
    settle(page)


def main_text(page):
    # Users' text carries word joiners, which keep it from being read as a link or an emoji.
    return page.get_by_test_id("stMain").inner_text().replace("\u2060", "")


def screenshot(page, path, width=1366):
    """Save the whole page, which scrolls inside its own frame."""
    page.set_viewport_size({"width": width, "height": 900})
    page.wait_for_timeout(400)
    height = page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
    page.set_viewport_size({"width": width, "height": min(height, 5000)})
    page.wait_for_timeout(600)
    page.screenshot(path=path)
