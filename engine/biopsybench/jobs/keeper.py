"""Keeps a supervisor running for as long as the server does."""

import json
import logging
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from biopsybench.jobs.pool import python_module

_log = logging.getLogger("biopsybench.jobs")
# A supervisor that ends by itself sooner than this would do so again, so its successor waits.
_SETTLED_SECONDS = 10
_PAUSE_SECONDS = 5


class Keeper:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._stopping = Event()
        self._process = self._start()
        self._thread = Thread(target=self._keep, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._stopping.set()
        while self._thread.is_alive():  # It may be starting a successor at this moment.
            self._process.kill()
            self._thread.join(0.1)

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self._command, stdin=subprocess.PIPE)

    def _keep(self) -> None:
        while True:
            started = time.monotonic()
            with self._process:
                status = self._process.wait()
            if self._stopping.is_set():
                return
            _log.warning("The supervisor ended with status %d, and is being started again", status)
            unsettled = status > 0 and time.monotonic() - started < _SETTLED_SECONDS
            if self._stopping.wait(_PAUSE_SECONDS if unsettled else 0):
                return
            self._process = self._start()


@contextmanager
def supervising(home: Path, workers: int | None = None, cluster: str | None = None) -> Iterator[Keeper]:
    """Run the jobs queued in a home. Units in flight at the end are run again next time."""
    keeper = Keeper([*python_module("supervisor"), json.dumps([str(home), workers, cluster])])
    try:
        yield keeper
    finally:
        keeper.stop()
