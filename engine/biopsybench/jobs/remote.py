"""What runs inside a Dask worker. It hands the unit to a process of ours, so Cancel and the limits work there too."""

from typing import Any

from biopsybench.errors import Cancelled
from biopsybench.jobs.pool import LocalPool
from biopsybench.jobs.work import Allowance, Report, UnitFailed, Work, WorkerLost
from biopsybench.software import libraries

_pool = LocalPool()


def versions() -> str:
    """Return the versions that decide a result."""
    return ", ".join(f"{name} {version}" for name, version in libraries().items())


def run_on_dask_worker(program: bytes, details: tuple[Any, ...], topic: str, expected: str) -> Any:
    """Return the result or the exception. Raised, it would enter the worker's log with the arguments."""
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()
    if versions() != expected:
        return UnitFailed(f"The cluster worker {worker.address} has {versions()}. Install {expected} there.")

    def watch(report: Report | None) -> None:
        # Dask marks a task that nobody waits for, also when its client was killed, but does not stop it.
        if worker.state.tasks[key].state == "cancelled":
            raise Cancelled
        if report:
            worker.log_event(topic, {"key": key, "report": tuple(report)})

    job, _, unit, allowance = details
    try:
        return _pool.run(Work(job, lambda: program, unit, Allowance(*allowance)), watch)
    except (Cancelled, UnitFailed, WorkerLost) as error:
        return error
