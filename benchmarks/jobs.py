"""What the queue, the executors and the store cost: python -m benchmarks.jobs

It needs the `test` extra, for the Dask cluster that it starts on loopback.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psutil
from distributed import Client, Security

from biopsybench.jobs.cluster import Cluster
from biopsybench.jobs.dispatcher import Dispatcher
from biopsybench.jobs.job import Job
from biopsybench.jobs.keeper import supervising
from biopsybench.jobs.pool import LocalPool
from biopsybench.jobs.work import Executor
from biopsybench.paths import APP_ROOT
from biopsybench.store.backups import back_up, restore
from biopsybench.store.progress import StoredUnit
from biopsybench.tables.examples import load_example
from tests.jobs import antics
from tests.jobs.dask_cluster import dask_cluster
from tests.jobs.waiting import ENDLESS, descendants, eventually, is_gone
from tests.store.lab import Lab, plan

UNITS = 300


def processor_seconds() -> float:
    """Of this process and all that it started."""
    me = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [me, *me.children(recursive=True)])


def row(label: str, work: Callable[[], object], times: int = 1, per: int = 1) -> None:
    clock, processor = time.perf_counter(), processor_seconds()
    for _ in range(times):
        work()
    taken = time.perf_counter() - clock, processor_seconds() - processor
    print(f"| {label} | " + " | ".join(f"{1000 * each / times / per:,.1f}" for each in taken) + " |", flush=True)


def heading(title: str) -> None:
    print(f"\n| {title} | Elapsed (ms) | Processor, all processes (ms) |\n|---|---|---|")


def overhead(label: str, executor: Executor) -> None:
    """Run empty units one after another, so that the time for each is all overhead."""
    with closing(Dispatcher(executor)) as dispatcher:
        units = [StoredUnit(number, {}, None) for number in range(UNITS + 1)]
        job = dispatcher.jobs["job"] = Job("job", "", antics.program, units)
        eventually(dispatcher.step)  # The first unit starts the worker.
        row(label, lambda: eventually(lambda: not (job.waiting or job.flights), dispatcher.step), per=UNITS)


def overheads(folder: Path) -> None:
    heading("An empty unit")
    overhead("Local pool", LocalPool(1))
    with dask_cluster(folder, workers=1) as cluster:
        overhead("Dask on loopback, with TLS", Cluster(cluster.address, must_connect=True))
        with Client(cluster.address, security=Security(require_encryption=True)) as client:
            row("A bare Dask task, for comparison", lambda: client.submit(abs, 0, pure=False).result(), UNITS)


def lists(lab: Lab) -> None:
    def open_list() -> None:
        lab.first.studies(3, status=("queued", "running"))
        lab.first.count_studies()
        lab.first.studies(8)

    heading("The store")
    for size in (10, 1000):
        for _ in range(size - lab.first.count_studies()):
            lab.finished_study()
        open_list()
        row(f"The Train page's queries, with {size:,} studies", open_list, 200)
    backup = lab.home.with_name("backup")
    megabytes = lab.store.database.path.stat().st_size / 1e6
    row(f"Backing up those {megabytes:,.0f} MB", lambda: back_up(lab.home, backup))
    row("Restoring them", lambda: restore(backup, lab.home.with_name("restored")))


def waits(lab: Lab) -> None:
    dataset = load_example("mammographic")
    hers, his = lab.first.add_dataset(dataset), lab.second.add_dataset(dataset)

    def quick_study() -> float:
        started, id = time.perf_counter(), lab.second.submit_study(his, plan(folds=10), "quick")
        eventually(lambda: not lab.second.progress(id).active)
        return time.perf_counter() - started

    def cancel(id: str) -> float:
        eventually(lambda: lab.first.progress(id).curves)
        workers, started = descendants("worker"), time.perf_counter()
        lab.first.cancel(id)
        eventually(lambda: all(is_gone(each.pid) for each in workers))
        return time.perf_counter() - started

    def long_study() -> str:
        return lab.first.submit_study(hers, ENDLESS, "long")

    with supervising(lab.home, workers=2):
        cancels = [cancel(long_study()) for _ in range(5)]
        cold, warm = quick_study(), statistics.median(quick_study() for _ in range(3))
        long = long_study()
        eventually(lambda: lab.first.progress(long).curves)
        behind = quick_study()
        (supervisor,) = descendants("supervisor")
        memory = supervisor.memory_info().rss / 1e6
    print("\n| With two workers | Seconds |\n|---|---|")
    print(f"| From Cancel until the workers have gone, worst of 5 | {max(cancels):.2f} |")
    print(f"| A 10-fold logistic study, when workers have to start | {cold:.1f} |")
    print(f"| The same, when they are ready | {warm:.1f} |")
    print(f"| The same, while a colleague's endless fits hold both workers | {behind:.1f} |")
    print(f"\nThe supervisor takes {memory:.0f} MB.")


def main() -> None:
    os.environ["PYTHONPATH"] = os.pathsep.join([*filter(None, [os.environ.get("PYTHONPATH")]), str(APP_ROOT)])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        overheads(folder)
        lists(Lab(folder / "lists"))
        waits(Lab(folder / "waits"))


if __name__ == "__main__":
    main()
