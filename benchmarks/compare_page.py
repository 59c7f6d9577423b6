"""How soon Compare follows a control, on a real server, with ten models and many cases.

python -m benchmarks.compare_page [--cases 100000]

Each control is moved before the intervals of the one before have followed. The wait ends when the server
has sent the whole page, so it leaves out the browser's painting.
"""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.browser_tab import Tab
from benchmarks.coverage import sample
from benchmarks.load import add_colleague, sign_in
from biopsybench.store.store import Store
from biopsybench.studies.outside_scores import given_scores
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column, Schema
from tests.browser.driving import free_port, running_server

MODELS = 10
NAME = "reader"


def large_study(size: int) -> StudyResult:
    rng = np.random.default_rng(0)
    lesions = sample(rng, size, 1).set_axis(pd.RangeIndex(1, size + 1, name="row"))
    inputs = lesions.filter(like="x").round(3)
    assessment = lesions["assessment"].astype(str).mask(rng.random(size) < 0.02, "0")
    cells = inputs.assign(assessment=assessment, outcome=lesions["truth"].astype(int)).astype(str)
    columns = (
        *(Column(name=name, role="input", kind="number") for name in inputs),
        Column(name="assessment", role="assessment", kind="ordinal", levels=tuple("2345")),
        Column(name="outcome", role="outcome"),
    )
    scores = {f"model {at}": expit(0.7 * inputs.sum(axis=1) + rng.normal(0, 0.5, size)) for at in range(MODELS)}
    return given_scores(Dataset(cells, Schema(name="made up", columns=columns, positive=("1",))), pd.DataFrame(scores))


async def visit(tab: Tab) -> None:
    async def timed(name: str, step: Awaitable[None]) -> None:
        started = time.perf_counter()
        await step
        print(f"| {name} | {1000 * (time.perf_counter() - started):,.0f} ms |", flush=True)

    async def move(name: str, kind: str, named: str, *choices: str | float | tuple[float, float]) -> None:
        waits = []
        for choice in choices:
            await tab.read_for(0.3)
            started = time.perf_counter()
            await tab.choose(tab.controls(kind, named)[0], choice)
            waits.append(time.perf_counter() - started)
        print(f"| {name} | {1000 * np.median(waits):,.0f} ms |", flush=True)

    async def section(label: str, *targets: float) -> None:
        await move(f"Open the tab {label}", "tabs", "section", label)
        await move("  and move the target sensitivity", "slider", "target", *targets)

    async def until_intervals() -> None:
        while tab.says("Intervals are pending"):
            await tab.read_for(0.5)

    await tab.open("train")
    await timed("Open the study, first time since the server started", tab.open("compare"))
    await timed("  until every interval has followed", until_intervals())
    await timed("Open it again", tab.open("compare"))
    await move("Choose another rule", "button_group", "rule", "95% of them", "Drag the threshold")
    await move("Drag the threshold", "slider", "risk", 5, 10, 15)
    await tab.choose(tab.controls("button_group", "rule")[0], "Another share")
    await move("Move the target sensitivity", "slider", "target", 91, 92, 93)
    await move("Move the range of the partial AUC", "slider", "partial", (80, 100), (85, 100), (70, 95))
    await move("Count category 0 as positive, the first time", "checkbox", "zero", True)
    await section("BI-RADS categories", 80, 81, 82)
    await move("  and the reading", "button_group", "reading", *tab.controls("button_group", "reading")[0].options)
    await section("Beside the radiologist", 83, 84, 85)
    await section("Usefulness", 86, 87, 88)
    await section("Subgroups", 94, 96, 97)
    await move("  and the column", "selectbox", "group by", "x1", "x2", "x3")
    await section("Cases", 77, 78, 79)
    await timed("  until every interval has followed", until_intervals())


async def measure(url: str, cookie: str) -> None:
    async with Tab(url, cookie) as tab:
        await visit(tab)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    size, port = parser.parse_args().cases, free_port()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "home")
        add_colleague(store, NAME, large_study(size))
        with running_server(store.home, "--public-url", f"http://127.0.0.1:{port}", port=port) as server:
            print(f"| Ten models, {size:,} cases | Median wait |\n|---|---:|")
            asyncio.run(measure(server.url, sign_in(server, NAME)))


if __name__ == "__main__":
    main()
