"""Twenty colleagues use a real lab server while every core trains.

python -m benchmarks.load [--minutes 10] [--users 20]
"""

import argparse
import asyncio
import os
import random
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
import numpy as np
import psutil
from websockets.exceptions import WebSocketException

from benchmarks.browser_tab import PageError, Tab
from biopsybench.jobs.run import run_study
from biopsybench.server.passwords import hash_password
from biopsybench.store.store import Store
from biopsybench.store.workspace import Workspace
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from biopsybench.studies.results import StudyResult
from biopsybench.tables.examples import load_example
from tests.browser.driving import Server, free_port, running_server

PASSWORD = "known only to this benchmark"
READING_SECONDS = (1, 5)
ARRIVAL_SECONDS = 15
SAMPLE_SECONDS = 2
LIST_SIZES = (10, 1000)


@dataclass
class Observed:
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)
    server_mb: list[float] = field(default_factory=list)
    training_mb: list[float] = field(default_factory=list)
    busy_workers: list[int] = field(default_factory=list)
    server_cpu_seconds: float = 0


def add_colleague(store: Store, name: str, result: StudyResult, studies: int = 1) -> Workspace:
    """Everyone has a copy of her own, so that nobody gains from what another has opened."""
    workspace = store.workspace(store.people.add_account(name, hash_password(PASSWORD)).id)
    dataset = workspace.add_dataset(result.dataset)
    for number in range(studies):
        workspace.add_result(dataset, result, f"Study {number + 1}")
    return workspace


def sign_in(server: Server, name: str) -> str:
    answer = httpx2.post(
        f"{server.url}/sign-in", data={"name": name, "password": PASSWORD}, timeout=60, trust_env=False
    )
    return answer.headers["set-cookie"].partition(";")[0]


async def make_a_round(tab: Tab, rng: random.Random, seen: Observed) -> None:
    async def do(name: str, interaction: Awaitable[None]) -> None:
        started = time.perf_counter()
        await interaction
        seen.seconds[name].append(time.perf_counter() - started)
        await tab.read_for(rng.uniform(*READING_SECONDS))

    async def pick(name: str, kind: str, named: str, among: slice = slice(None)) -> None:
        control = rng.choice(tab.controls(kind, named))
        await do(name, tab.choose(control, rng.choice(control.options[among])))

    async def data() -> None:
        await do("Data: open", tab.open("data"))
        await pick("Data: another tab", "tabs", "data view")

    async def compare() -> None:
        await do("Compare: open", tab.open("compare"))
        rule = tab.controls("button_group", "rule")[0]
        await do("Compare: move the threshold", tab.choose(rule, "Another share"))
        await do("Compare: move the threshold", tab.choose(tab.controls("slider", "target")[0], rng.randint(80, 99)))
        for _ in range(2):
            await pick("Compare: another tab", "tabs", "section")

    async def belief() -> None:
        await do("Belief: open", tab.open("belief_entry"))
        for _ in range(4):
            await pick("Belief: enter a clue", "button_group", "-entry-", among=slice(2))

    for visit in rng.sample([data, compare, belief], 3):
        await visit()


async def colleague(url: str, cookie: str, seed: int, seen: Observed) -> None:
    """Each round is in a new tab, so that memory kept for closed pages would show."""
    rng = random.Random(seed)
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    while True:
        try:
            async with Tab(url, cookie) as tab:
                await make_a_round(tab, rng, seen)
        except (PageError, TimeoutError, OSError, WebSocketException) as error:
            seen.errors[f"{type(error).__name__}: {error}"] += 1
            await asyncio.sleep(READING_SECONDS[1])


async def put_under_load(server: Server, cookies: list[str], minutes: float) -> Observed:
    seen, process = Observed(), psutil.Process(server.process.pid)
    colleagues = [asyncio.create_task(colleague(server.url, each, seed, seen)) for seed, each in enumerate(cookies)]
    end, cpu_before = time.monotonic() + 60 * minutes, sum(process.cpu_times()[:2])
    while time.monotonic() < end:
        await asyncio.sleep(SAMPLE_SECONDS)
        seen.server_mb.append(process.memory_info().rss / 1e6)
        family = [each.as_dict(["memory_info", "status"]) for each in process.children(recursive=True)]
        seen.training_mb.append(sum(each["memory_info"].rss for each in family if each["memory_info"]) / 1e6)
        seen.busy_workers.append(busy_workers(process))
    seen.server_cpu_seconds = sum(process.cpu_times()[:2]) - cpu_before
    for task in colleagues:
        if not task.cancel():
            task.result()
    return seen


def busy_workers(server: psutil.Process) -> int:
    workers = [worker for supervisor in server.children() for worker in supervisor.children()]
    return sum(any_thread_runs(worker) for worker in workers)


def any_thread_runs(process: psutil.Process) -> bool:
    return any(psutil.Process(thread.id).status() == psutil.STATUS_RUNNING for thread in process.threads())


async def time_lists(server: Server) -> None:
    print("| Page, with the server idle | " + " | ".join(f"{size:,} studies" for size in LIST_SIZES) + " |")
    print("|---|---:|---:|")
    few, many = (Tab(server.url, sign_in(server, f"with {size}")) for size in LIST_SIZES)
    async with few, many:
        for page in ("train", "compare"):
            seconds = defaultdict(list)
            for tab in [few, many] * 15:
                started = time.perf_counter()
                await tab.open(page)
                seconds[tab].append(time.perf_counter() - started)
            print(
                f"| {page.title()} | "
                + " | ".join(f"{1000 * np.median(each):.0f} ms" for each in seconds.values())
                + " |"
            )


def report(seen: Observed, log: str) -> None:
    print("| Interaction | Count | Median (ms) | 95th percentile (ms) | Slowest (ms) |\n|---|---:|---:|---:|---:|")
    everything = [each for seconds in seen.seconds.values() for each in seconds]
    for name, seconds in [*sorted(seen.seconds.items()), ("**All**", everything)]:
        figures = " | ".join(f"{1000 * each:,.0f}" for each in np.percentile(seconds, [50, 95, 100]))
        print(f"| {name} | {len(seconds):,} | {figures} |")
    print("\n| Median in each fifth of the run | 1 | 2 | 3 | 4 | 5 |\n|---|" + "---:|" * 5)
    rows = {"Server (MB)": seen.server_mb, "Supervisor and workers (MB)": seen.training_mb}
    for name, samples in {**rows, "Workers training": seen.busy_workers}.items():
        print(f"| {name} | " + " | ".join(f"{np.median(part):,.0f}" for part in np.array_split(samples, 5)) + " |")
    print(
        f"\nThe server's processor time was {1000 * seen.server_cpu_seconds / len(everything):.0f} ms an interaction."
    )
    print(f"Errors on pages: {seen.errors.total()}. Errors in the server's log: {log.count(' ERROR ')}.")
    for error, count in seen.errors.most_common():
        print(f"- {count} × {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--no-lists", action="store_true", help="skip the lists of 10 and 1,000 studies")
    options = parser.parse_args()
    dataset = load_example("mammographic")
    result = run_study(dataset, Study(models=choose_models(["gp", "dgp", "logistic"])))
    names, port = [f"user {number}" for number in range(options.users)], free_port()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "home")
        workspaces = [add_colleague(store, name, result) for name in names]
        for size in () if options.no_lists else LIST_SIZES:
            add_colleague(store, f"with {size}", result, size)
        public = ("--public-url", f"http://127.0.0.1:{port}")

        with running_server(store.home, *public, port=port) as server:
            cookies = [sign_in(server, name) for name in names]
            endless = Study(models=choose_models(["gp"], ["gp.preset=paper"]), split=SplitPlan(folds=50, repeats=100))
            trainer = workspaces[0]
            training = trainer.submit_study(trainer.datasets()[0].id, endless, "In the background")
            while trainer.progress(training).status == "queued":
                time.sleep(0.5)
            seen = asyncio.run(put_under_load(server, cookies, options.minutes))
            fits = trainer.progress(training).done
            print(f"{options.users} users, {options.minutes:g} min, {os.cpu_count()} cores, {fits:,} fits finished.\n")
            report(seen, server.log.read_text())

        # In a server of its own, so that what these pages load is not counted as growth above.
        if not options.no_lists:
            trainer.cancel(training)
            with running_server(store.home, *public, port=port) as server:
                print()
                asyncio.run(time_lists(server))


if __name__ == "__main__":
    main()
