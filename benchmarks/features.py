"""Every feature through Python, the command line and the page, at the usual size and at ten times that.

python -m benchmarks.features [--rows 1000]
"""

import argparse
import contextlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.feature_inputs import ROWS_FOR_EACH_IMAGE, write_inputs
from benchmarks.feature_pages import page_steps
from benchmarks.feature_python import python_steps

COMMANDS = {
    "Start": "--help",
    "Read a table": "inspect lesions.csv",
    "Train and compare": "compare lesions.csv --out compared",
    "Scores from elsewhere": "score scores.csv --scores 4,5 --out scored",
    "Report": "score scores.csv --scores 4,5 --out scored --report",
    "Rerun a bundle": "rerun scored/study.json scores.csv",
    "Freeze": "freeze lesions.csv --model logistic --out model.json",
    "Score a file": "predict model.json lesions.csv --out risks.csv",
    "Belief, one case": "belief case.json",
    "Prognosis": "prognosis follow_up.csv --time 9 --event recurrence --out foreseen",
    "Images": "regions labels.csv --images images --models single_stage,two_stage,logistic --variants --out regions",
    "Back up": "backup backup.db",
    "Restore": "restore backup.db --replace",
}


@contextlib.contextmanager
def measured(rows, feature, interface, pid):
    """Add a row with the elapsed time, and the peak memory of a process and all that it started."""
    peak, done = [0], threading.Event()

    def watch():
        while True:
            with contextlib.suppress(psutil.Error):
                family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
                peak.append(sum(each.memory_info().rss for each in family))
            # Looking takes time from the work, but a short command must still be seen near its end.
            if done.wait(min(0.1, 0.01 * len(peak))):
                return

    watcher, started = threading.Thread(target=watch), time.perf_counter()
    watcher.start()
    try:
        yield
        seconds = time.perf_counter() - started
    finally:
        done.set()
        watcher.join()
    rows.append((feature, interface, seconds, max(peak) / 1e6))


def through_python(folder):
    rows = []
    for feature, step in python_steps(folder):
        with measured(rows, feature, "Python", psutil.Process().pid):
            step()
    return rows


def through_commands(folder):
    rows, environment = [], {**os.environ, "BIOPSYBENCH_HOME": str(folder / "home")}
    for feature, command in COMMANDS.items():
        arguments = [sys.executable, "-m", "biopsybench", *command.split()]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(arguments, cwd=folder, env=environment, **streams)
        with measured(rows, feature, "command", process.pid):
            said = process.communicate()[1]
        if process.returncode:
            raise RuntimeError(f"biopsybench {command}: {said}")
    return rows


def through_pages(folder):
    rows = []
    for feature, pid, step in page_steps(folder):
        with measured(rows, feature, "page", pid):
            step()
    return rows


def main():
    interfaces = {"python": through_python, "command": through_commands, "page": through_pages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--only", choices=interfaces, action="append")
    options = parser.parse_args()
    columns = {}
    for size in (options.rows, 10 * options.rows):
        with tempfile.TemporaryDirectory() as folder:
            write_inputs(Path(folder), size)
            rows = []
            for name in options.only or interfaces:
                # A process of its own, so that memory is not counted from one size to the next.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    rows += process.submit(interfaces[name], Path(folder)).result()
        columns[size] = pd.DataFrame(rows, columns=["feature", "through", "s", "MB"]).set_index(["feature", "through"])

    usual, large = columns.values()
    print(f"| Feature | Through | {options.rows:,} rows | {10 * options.rows:,} rows | Peak MB | Peak MB, ten times |")
    print("|---|---|---:|---:|---:|---:|")
    for feature in usual.index.unique("feature"):
        for through, row in usual.loc[feature].iterrows():
            more = large.loc[(feature, through)]
            print(f"| {feature} | {through} | {row.s:.2f} s | {more.s:.2f} s | {row.MB:.0f} | {more.MB:.0f} |")
    print(f"\nThere is one image for every {ROWS_FOR_EACH_IMAGE} rows.")


if __name__ == "__main__":
    main()
