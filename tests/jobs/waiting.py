"""Waiting for a condition rather than for a time, so that a busy machine fails no test."""

import time
from contextlib import suppress

import psutil

from tests.store.lab import plan

ENDLESS = plan("dgp", settings=["dgp.preset=paper", "dgp.generations=100000", "dgp.islands=4"])


def eventually(condition, meanwhile=lambda: time.sleep(0.02), patience=240):
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        meanwhile()
    return value


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def descendants(module, pid=None):
    """Return the live supervisors or workers under a process, which is this one unless another is named."""
    found = []
    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                if f"biopsybench.jobs.{module}" in process.cmdline():
                    found.append(process)
    return found
