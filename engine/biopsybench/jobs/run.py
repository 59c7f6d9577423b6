"""One study, run to its end without a store: for the command line and for Python."""

import pickle
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial
from threading import Lock, Thread, current_thread
from typing import Any
from uuid import uuid4

from threadpoolctl import ThreadpoolController

from biopsybench.errors import Cancelled
from biopsybench.jobs.cluster import Cluster
from biopsybench.jobs.dispatcher import Dispatcher
from biopsybench.jobs.job import Job
from biopsybench.jobs.pool import LocalPool
from biopsybench.jobs.programs import open_packed_study, open_study
from biopsybench.jobs.work import Perform, Report, UnitFailed, Watch, Work, WorkerLost
from biopsybench.store.formats import pack_dataset, pack_failure, unpack_result
from biopsybench.store.progress import JobProgress, StoredUnit
from biopsybench.studies.plan import Study
from biopsybench.studies.results import StudyResult, collect
from biopsybench.studies.units import expand
from biopsybench.tables.dataset import Dataset

# About what a worker takes to import its libraries. A shorter study is over before one could help.
_START_SECONDS = 2.0
_REPORT_SECONDS = 0.1


def run_study(
    dataset: Dataset,
    study: Study,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Callable[[JobProgress], None] | None = None,
) -> StudyResult:
    """Return the same result for any number of workers, here or on a Dask cluster."""
    units = [StoredUnit(number, unit.model_dump(), None) for number, unit in enumerate(expand(dataset, study))]

    @cache
    def program() -> bytes:
        return pickle.dumps(partial(open_packed_study, pack_dataset(dataset), study.model_dump(mode="json")))

    job = Job(uuid4().hex, "", program, units)
    executor = Cluster(cluster, must_connect=True) if cluster else _HereFirst(open_study(dataset, study), workers)
    results: list[bytes] = []
    started, report_due = time.monotonic(), 0.0
    with closing(Dispatcher(executor)) as dispatcher:
        dispatcher.jobs[job.id] = job
        while len(results) < len(units):
            results += [each.result or pack_failure(each.unit, each.failure or "") for each in dispatcher.step()]
            if time.monotonic() < report_due and len(results) < len(units):
                continue
            progress, report_due = dispatcher.progress()[job.id], time.monotonic() + _REPORT_SECONDS
            if on_progress:
                on_progress(progress)
            if isinstance(executor, _HereFirst) and _worth_help(progress, time.monotonic() - started):
                executor.recruit(job)
    return collect(dataset, study, map(unpack_result, results))


def _worth_help(progress: JobProgress, elapsed: float) -> bool:
    if progress.seconds_left is None:
        return elapsed > _START_SECONDS and not progress.waiting_for
    # The first unit is slow for reasons of its own, such as loading compiled code.
    return progress.seconds_left > 2 * _START_SECONDS and (progress.done > 1 or elapsed > _START_SECONDS / 2)


class _HereFirst:
    """Runs units in this process, which is ready at once, and also in workers as each becomes ready."""

    spare = 0
    waiting_for = ""

    def __init__(self, perform: Perform, workers: int | None) -> None:
        self._perform = perform
        self._libraries = ThreadpoolController()
        self._here = Lock()
        self._pool = LocalPool(workers)
        self._recruiters: list[Thread] = []
        self._ready: list[Thread] = []
        self._closed = False

    def capacity(self) -> int:
        return 1 + len(self._ready)

    def recruit(self, job: Job) -> None:
        for _ in range(min(self._pool.capacity() - 1, len(job.waiting)) - len(self._recruiters)):
            self._recruiters.append(Thread(target=self._add_worker, args=[Work(job.id, job.program, {})]))
            self._recruiters[-1].start()

    def run(self, work: Work, watch: Watch) -> Any:
        if not self._here.acquire(blocking=False):
            return self._pool.run(work, watch)
        try:
            with self._libraries.limit(limits=1):
                return self._perform(work.unit, watch)
        finally:
            self._here.release()

    def release(self, job: str) -> None:
        self._pool.release(job)

    def close(self) -> None:
        self._closed = True
        for thread in self._recruiters:
            thread.join()
        self._pool.close()

    def _add_worker(self, work: Work) -> None:
        def watch(report: Report | None) -> None:
            if self._closed:
                raise Cancelled

        # Without this worker, the study is merely slower.
        with suppress(Cancelled, UnitFailed, WorkerLost):
            self._pool.add_worker(work, watch)
            self._ready.append(current_thread())
