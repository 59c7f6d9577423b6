"""The process that takes jobs from the store, and commits each result as it arrives.

It keeps nothing that the store lacks but the units in flight, so it may be killed at any moment.
"""

import json
import os
import pickle
import signal
import sys
import time
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from threading import Thread

from biopsybench.errors import Cancelled, InputError, where
from biopsybench.jobs.cluster import Cluster
from biopsybench.jobs.dispatcher import Dispatcher, Outcome
from biopsybench.jobs.job import Job
from biopsybench.jobs.pool import LocalPool
from biopsybench.jobs.programs import open_packed_study, open_task
from biopsybench.jobs.work import Allowance, Executor
from biopsybench.store.database import DiskFull, supervisor_lock
from biopsybench.store.formats import pack_failure
from biopsybench.store.progress import JobProgress
from biopsybench.store.queue import QueuedJob
from biopsybench.store.schema import now
from biopsybench.store.store import Store

_REPORT_SECONDS = 0.4
_TIDY_SECONDS = 300


class Supervisor:
    def __init__(self, store: Store, executor: Executor) -> None:
        self._store = store
        self._dispatcher = Dispatcher(executor)
        self._unsaved: list[Outcome] = []
        self._reported: dict[str, JobProgress] = {}
        self._report_due = self._tidy_due = 0.0

    def step(self) -> None:
        self._follow_queue()
        # On a full disk, finished units wait here and no more are started.
        room = self._store.database.has_room()
        self._unsaved += self._dispatcher.step(paused=bool(self._unsaved) or not room)
        if room:
            with suppress(DiskFull):
                self._save()
                self._report()
                self._tidy()

    def close(self) -> None:
        self._dispatcher.close()

    def _follow_queue(self) -> None:
        active, jobs = self._store.queue.active(), self._dispatcher.jobs
        for id in jobs.keys() - {each.id for each in active}:
            self._dispatcher.drop(id)
        for each in active:
            if each.id in jobs:
                jobs[each.id].owner = each.owner_id
            elif units := self._store.queue.units(each.id):
                jobs[each.id] = Job(each.id, each.owner_id, partial(self._program, each), units)
        if active:
            limits = self._store.limits()
            self._dispatcher.allowance = Allowance(limits.unit_minutes, limits.unit_memory_mb)

    def _program(self, job: QueuedJob) -> bytes:
        if job.kind == "task":
            return pickle.dumps(partial(open_task, *self._store.uploads.paths(job.id)))
        if inputs := self._store.queue.study_inputs(job.id):
            return pickle.dumps(partial(open_packed_study, *inputs))
        raise Cancelled

    def _save(self) -> None:
        """Saving is idempotent, so after a failure all of it is simply tried again."""
        results = []
        for each in self._unsaved:
            if "task" not in each.unit:
                result = each.result or pack_failure(each.unit, each.failure or "")
                results.append((each.job, each.number, each.seconds, result))
            elif each.failure is None:
                self._store.queue.finish_task(each.job, *each.result)
            else:
                self._store.queue.fail_task(each.job, each.failure)
        if results:
            self._store.queue.save_results(results)
        self._unsaved = []

    def _report(self) -> None:
        if time.monotonic() >= self._report_due:
            progress = self._dispatcher.progress()
            if news := {id: each for id, each in progress.items() if each.active and each != self._reported.get(id)}:
                self._store.queue.save_progress(news)
            self._reported, self._report_due = progress, time.monotonic() + _REPORT_SECONDS

    def _tidy(self) -> None:
        if time.monotonic() >= self._tidy_due:
            self._tidy_due = time.monotonic() + _TIDY_SECONDS
            self._store.uploads.sweep(self._store.queue.unfinished_tasks())
            self._store.people.forget_departed_guests(now() - timedelta(days=1))
            self._store.database.scrub()


def _leave_with_parent() -> None:
    """The pipe closes however the server ends. Our workers then follow in the same way."""
    os.read(0, 1)
    os._exit(0)


def main(home: str, workers: int | None, cluster: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_leave_with_parent, daemon=True).start()
    store = Store(Path(home))
    # A second server's supervisor waits here, and takes over when the first has gone.
    with supervisor_lock(store.home).acquire(poll_interval=0.5):
        supervisor = Supervisor(store, Cluster(cluster) if cluster else LocalPool(workers))
        try:
            while True:
                supervisor.step()
        finally:
            supervisor.close()


if __name__ == "__main__":
    try:
        main(*json.loads(sys.argv[1]))
    except InputError as error:
        sys.exit(f"Training is held up. {error}")
    except Exception as error:
        sys.exit(where(error))
