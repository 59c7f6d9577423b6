"""Keeps an executor busy with the units of several jobs. It knows nothing of where jobs are stored."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Thread
from typing import Any, NamedTuple

from biopsybench.errors import Cancelled
from biopsybench.jobs.fairness import FairShare
from biopsybench.jobs.job import Flight, Job
from biopsybench.jobs.work import Allowance, Executor, UnitFailed, Work, WorkerLost
from biopsybench.store.progress import JobProgress

MOST_LOSSES = 5
# Once every worker has been on its unit this long, a person with none running gets the executor's spare one.
PATIENCE_SECONDS = 3.0
_STEP_SECONDS = 0.2
_CLOSING_SECONDS = 1.0


class Outcome(NamedTuple):
    job: str
    number: int
    unit: dict[str, Any]
    seconds: float
    failure: str | None
    result: Any
    """None if the unit gave none."""


class Dispatcher:
    def __init__(self, executor: Executor) -> None:
        self.jobs: dict[str, Job] = {}
        self.allowance = Allowance()
        self._executor = executor
        self._share = FairShare()
        self._flights: dict[Future[Any], Flight] = {}

    def step(self, paused: bool = False) -> list[Outcome]:
        """Wait a moment for units to end, start others unless paused, and return those that ended."""
        if not paused:
            self._launch()
        if self._flights:
            wait(self._flights, _STEP_SECONDS, FIRST_COMPLETED)
        else:
            time.sleep(_STEP_SECONDS)
        self._share.charge(self.jobs.values(), time.monotonic())
        outcomes = [each for future in list(self._flights) if future.done() for each in self._collect(future)]
        # Now, so that the workers do not stand idle while the caller saves the outcomes.
        if not paused:
            self._launch()
        return outcomes

    def progress(self) -> dict[str, JobProgress]:
        stalled = [job for job in self._share.order(self.jobs.values()) if not job.flights]
        places = {job.id: place for place, job in enumerate(stalled, 1)}
        return {
            id: job.progress(places.get(id), "" if job.flights else self._executor.waiting_for)
            for id, job in self.jobs.items()
        }

    def drop(self, id: str) -> None:
        for flight in self.jobs.pop(id).flights:
            flight.aborted = True
        self._executor.release(id)

    def close(self) -> None:
        for id in list(self.jobs):
            self.drop(id)
        wait(self._flights, _CLOSING_SECONDS)
        self._executor.close()

    def _launch(self) -> None:
        while (order := self._share.order(self.jobs.values())) and self._has_room_for(order[0]):
            job = order[0]
            flight = job.take_off()
            work = Work(job.id, job.program, job.units[flight.number], self.allowance)
            future: Future[Any] = Future()
            self._flights[future] = flight
            # Not a thread pool, which would make Ctrl+C wait for a long fit in this process.
            Thread(target=self._fly, args=(work, flight, future), daemon=True).start()

    def _fly(self, work: Work, flight: Flight, future: Future[Any]) -> None:
        try:
            future.set_result(self._executor.run(work, flight.watch))
        except Exception as error:
            future.set_exception(error)

    def _has_room_for(self, job: Job) -> bool:
        excess = len(self._flights) - self._executor.capacity()
        if excess < 0:
            return True
        long_ago = time.monotonic() - PATIENCE_SECONDS
        held_up = all(each.job.owner != job.owner and each.started <= long_ago for each in self._flights.values())
        return held_up and excess < self._executor.spare

    def _collect(self, future: Future[Any]) -> list[Outcome]:
        flight = self._flights.pop(future)
        job, number = flight.job, flight.number
        if flight.aborted:
            return []
        job.land(flight)
        result = None
        try:
            failure, result = future.result()
        except UnitFailed as error:
            failure = str(error)
        except (WorkerLost, Cancelled) as error:  # Not cancelled by us, or it would be marked as aborted.
            job.losses[number] += 1
            if job.losses[number] < MOST_LOSSES:
                job.waiting.appendleft(number)
                return []
            failure = (
                f"Its worker process stopped {MOST_LOSSES} times ({error}), most likely for lack of memory. "
                "Use lighter settings or less data."
            )
        seconds = job.count_done(flight)
        abandoned = [] if failure is None else job.give_up(flight.model)
        return [
            Outcome(job.id, number, job.units[number], seconds, failure, result),
            *(Outcome(job.id, other, job.units[other], 0.0, failure, None) for other in abandoned),
        ]
