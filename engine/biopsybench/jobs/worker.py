"""A worker process. It holds one job's data, runs that job's units one at a time, and leaves when idle."""

import os
import pickle
import queue
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import IO, Any

from biopsybench.errors import InputError
from biopsybench.jobs.work import POLL_SECONDS, Perform, Report, UnitFailed

IDLE_SECONDS = 60


def send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def relay(pipe: IO[bytes], messages: queue.SimpleQueue[Any], at_end: Callable[[], None]) -> None:
    """Queue a pipe's messages in the background, until the process at its other end has gone."""

    def read() -> None:
        with suppress(EOFError, pickle.UnpicklingError), pipe:
            while True:
                messages.put(pickle.load(pipe))
        at_end()

    Thread(target=read, daemon=True).start()


class _Reporter:
    """Sends at most one report for each poll, and always the last."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._held: Report | None = None
        self._due = 0.0

    def __call__(self, report: Report) -> None:
        self._held = report
        if report.waiting_for or time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if self._held:
            send(self._pipe, self._held)
        self._held, self._due = None, time.monotonic() + POLL_SECONDS


@cache
def _give_way() -> None:
    """Keep pages quick. This waits for the first unit, because starting is brief and somebody is watching it."""
    if sys.platform != "win32":
        os.nice(10)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for an answer.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    # The pipe closes however the parent ends, so a worker is never orphaned.
    relay(sys.stdin.buffer, requests, at_end=lambda: os._exit(0))
    perform: Perform
    while True:
        try:
            request = requests.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            os._exit(0)
        answer: Any = None
        reporter = _Reporter(answers)
        try:
            if isinstance(request, bytes):
                perform = pickle.loads(request)()
            else:
                _give_way()
                answer = perform(request, reporter)
        except Exception as error:
            readable = isinstance(error, InputError | UnitFailed)
            answer = UnitFailed(str(error) if readable else f"{type(error).__name__}: {error}")
        reporter.flush()
        send(answers, answer)


if __name__ == "__main__":
    main()
