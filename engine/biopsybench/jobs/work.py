"""What passes between the dispatcher, an executor and a worker."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

Point = tuple[int, tuple[float | None, ...]]
"""A generation, and the best fitness on each island."""


class Report(NamedTuple):
    """How far a unit has come. Each report is complete in itself, so any but the last may be lost."""

    fraction: float = 0.0
    waiting_for: str = ""
    curve: tuple[Point, ...] = ()


# Called several times a second, with None when there is no news. It stops the unit by raising Cancelled.
Watch = Callable[[Report | None], None]
# Runs a unit, and returns its failure, if any, and its result.
Perform = Callable[[dict[str, Any], Callable[[Report], None]], tuple[str | None, Any]]
# A worker calls this once for a job, to unpack its data. It travels pickled, between our own processes only.
Program = Callable[[], Perform]
POLL_SECONDS = 0.1


class Allowance(NamedTuple):
    minutes: float = math.inf
    memory_mb: float = math.inf


class Work(NamedTuple):
    job: str
    program: Callable[[], bytes]
    """Fetches the pickled Program. It is called only for a worker that lacks it."""
    unit: dict[str, Any]
    allowance: Allowance = Allowance()


class UnitFailed(Exception):
    """The unit would fail again. The message is for its owner, and may quote her data."""


class WorkerLost(Exception):
    """The worker went away, so the unit may well succeed on another."""


class Executor(Protocol):
    spare: int
    """Units that it can run beyond its capacity, by sharing the processors."""
    waiting_for: str
    """Why its capacity is 0."""

    def capacity(self) -> int: ...

    def run(self, work: Work, watch: Watch) -> Any:
        """Return what Perform does. Called from one thread for each unit in flight."""

    def release(self, job: str) -> None:
        """Let go of the data of a job that has ended."""

    def close(self) -> None: ...
