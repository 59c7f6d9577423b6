"""Worker processes on this machine, started on demand.

`concurrent.futures` cannot stop one running unit, and Cancel and the limits on time and memory all need that.
"""

import math
import os
import queue
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any

import psutil

from biopsybench.jobs.work import POLL_SECONDS, Allowance, Report, UnitFailed, Watch, Work, WorkerLost
from biopsybench.jobs.worker import relay, send

# The number of threads changes the order of sums, and so the last digits of a result.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def python_module(name: str) -> list[str]:
    """Return the command that runs a module, without letting files in the current folder stand in for libraries."""
    return [sys.executable, "-P", "-m", f"biopsybench.jobs.{name}"]


def count_cores() -> int:
    from joblib import cpu_count  # Unlike the standard library, it knows of a container's quota.

    return int(cpu_count())


class Worker:
    def __init__(self) -> None:
        self.job: str | None = None
        self._process = psutil.Popen(
            python_module("worker"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Libraries print cells, and our standard error is a log.
            env=os.environ | _ONE_THREAD,
        )
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.alive = True
        relay(self._process.stdout, self._answers, self._bury)

    def open(self, work: Work, watch: Watch) -> None:
        if self.job != work.job:
            watch(Report(waiting_for="the data to load" if self.job else "a worker to start"))
            self.ask(work.program(), work.allowance._replace(minutes=math.inf), watch)
            self.job = work.job
            watch(Report())

    def ask(self, request: Any, allowance: Allowance, watch: Watch) -> Any:
        deadline = time.monotonic() + 60 * allowance.minutes
        with suppress(OSError, ValueError):  # If it has gone, the next answer says so.
            send(self._process.stdin, request)
        while True:
            try:
                answer = self._answers.get(timeout=POLL_SECONDS)
            except queue.Empty:
                watch(None)
            else:
                if isinstance(answer, Exception):
                    raise answer
                if not isinstance(answer, Report):
                    return answer
                watch(answer)
            if time.monotonic() > deadline:
                raise _over_limit(f"It ran for longer than the limit of {allowance.minutes:g} minutes")
            if self.memory_mb() > allowance.memory_mb:
                raise _over_limit(f"It needed more memory than the limit of {allowance.memory_mb:,.0f} MB")

    def memory_mb(self) -> float:
        with suppress(psutil.NoSuchProcess):
            return self._process.memory_info().rss / 1e6
        return 0

    def kill(self) -> None:
        self.alive = False
        with suppress(psutil.NoSuchProcess):
            self._process.kill()

    def _bury(self) -> None:
        self.kill()
        self._answers.put(WorkerLost(f"exit status {int(self._process.wait() or 0)}"))
        with suppress(OSError):
            self._process.stdin.close()


def _over_limit(cause: str) -> UnitFailed:
    return UnitFailed(f"{cause}. Use lighter settings or less data, or ask the administrator to raise the limit.")


class LocalPool:
    spare = 1
    waiting_for = ""

    def __init__(self, workers: int | None = None) -> None:
        self._size = workers
        self._idle: list[Worker] = []
        self._lock = Lock()

    def capacity(self) -> int:
        self._size = self._size or count_cores()
        return self._size

    def run(self, work: Work, watch: Watch) -> Any:
        with self._using(self._take(work.job), work) as worker:
            worker.open(work, watch)
            return worker.ask(work.unit, work.allowance, watch)

    def add_worker(self, work: Work, watch: Watch) -> None:
        """Start a worker, and return once it is ready for the job."""
        with self._using(Worker(), work) as worker:
            worker.open(work, watch)

    def release(self, job: str) -> None:
        """A worker drops a job's data when it opens another, or leaves."""

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().kill()

    def _take(self, job: str) -> Worker:
        with self._lock:
            self._idle = sorted((each for each in self._idle if each.alive), key=lambda each: each.job == job)
            return self._idle.pop() if self._idle else Worker()

    @contextmanager
    def _using(self, worker: Worker, work: Work) -> Iterator[Worker]:
        try:
            yield worker
        except BaseException:
            worker.kill()
            raise
        # What one unit leaves behind must not count against the next.
        if worker.memory_mb() > work.allowance.memory_mb / 2:
            worker.kill()
        with self._lock:
            self._idle.append(worker)
