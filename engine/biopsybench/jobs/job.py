"""One unfinished job as the dispatcher sees it: what is waiting, what is in flight, and how long is left."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from biopsybench.errors import Cancelled
from biopsybench.jobs.work import Point, Report
from biopsybench.store.progress import Curve, JobProgress, StoredUnit

# Enough to follow a change in the machine's load, and few enough to take the median often.
_TIMES_KEPT = 25


def model_of(unit: dict[str, Any]) -> str:
    return unit.get("model", "")


@dataclass(eq=False)
class Flight:
    job: "Job"
    number: int
    report: Report = field(default_factory=Report)
    aborted: bool = False
    started: float = field(default_factory=lambda: time.monotonic())
    # The moment and fraction from which it is timed, which leaves out starting and compiling.
    _paced_from: tuple[float, float] = field(default_factory=lambda: (time.monotonic(), 0.0))
    _pace: float | None = None

    @property
    def model(self) -> str:
        return model_of(self.job.units[self.number])

    def watch(self, report: Report | None) -> None:
        if self.aborted:
            raise Cancelled
        if report is None:
            return
        fraction = self._paced_from[1]
        if report.waiting_for or self.report.waiting_for:
            self._paced_from = time.monotonic(), report.fraction
        elif report.fraction > fraction:
            self._pace = self.seconds_worked / (report.fraction - fraction)
        self.report = report

    @property
    def seconds_worked(self) -> float:
        return time.monotonic() - self._paced_from[0]

    def duration(self, usual: float | None) -> float | None:
        """Return the seconds that the whole unit takes. Its first steps are too uneven to overrule experience."""
        return self._pace if self._pace and (usual is None or self.report.fraction > 0.2) else usual

    def seconds_left(self, duration: float) -> float:
        if self._pace:
            return duration * (1 - self.report.fraction)
        return max(0.0, duration - self.seconds_worked)


class Job:
    def __init__(self, id: str, owner: str, program: Callable[[], bytes], units: Iterable[StoredUnit]) -> None:
        self.id, self.owner, self.program = id, owner, program
        self.units: dict[int, dict[str, Any]] = {}
        self.waiting: deque[int] = deque()
        self.flights: list[Flight] = []
        self.losses: Counter[int] = Counter()
        self._undone: Counter[str] = Counter()
        self._times: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_TIMES_KEPT))
        self._curves: dict[str, tuple[Point, ...]] = {}
        for number, unit, seconds in units:
            self.units[number] = unit
            if seconds is None:
                self.waiting.append(number)
                self._undone[model_of(unit)] += 1
            else:
                self._times[model_of(unit)].append(seconds)
        self._started = len(self.waiting) < len(self.units)

    def take_off(self) -> Flight:
        self._started = True
        self.flights.append(Flight(self, self.waiting.popleft()))
        return self.flights[-1]

    def land(self, flight: Flight) -> None:
        self.flights.remove(flight)
        if flight.report.curve:
            self._curves[flight.model] = flight.report.curve

    def count_done(self, flight: Flight) -> float:
        """Return the seconds that the unit took."""
        self._undone[flight.model] -= 1
        self._times[flight.model].append(seconds := flight.seconds_worked)
        return seconds

    def give_up(self, model: str) -> list[int]:
        """Stop a failed model's other units, whose results could not be used, and return their numbers."""
        numbers = [number for number in self.waiting if model_of(self.units[number]) == model]
        self.waiting = deque(number for number in self.waiting if model_of(self.units[number]) != model)
        for flight in [each for each in self.flights if each.model == model]:
            flight.aborted = True
            self.land(flight)
            numbers.append(flight.number)
        del self._undone[model]
        return numbers

    def progress(self, place: int | None = None, waiting_for: str = "") -> JobProgress:
        total = len(self.units)
        done = total - self._undone.total()
        reports = [flight.report for flight in self.flights]
        held_up = reports[0].waiting_for if reports and all(each.waiting_for for each in reports) else ""
        # The oldest fit in flight is followed, so that the curve does not jump between fits.
        live = {each.model: each.report.curve for each in reversed(self.flights) if len(each.report.curve) > 1}
        return JobProgress(
            status="finished" if done == total else "running" if self._started else "queued",
            done=done,
            total=total,
            fraction=min(1.0, (done + sum(each.fraction for each in reports)) / total),
            seconds_left=None if held_up or waiting_for else self._seconds_left(),
            place=place,
            waiting_for=held_up or waiting_for,
            curves=[
                Curve(model=model, generations=[point[0] for point in curve], fitness=[point[1] for point in curve])
                for model, curve in sorted((self._curves | live).items())
            ],
        )

    def _seconds_left(self) -> float | None:
        usual = {model: median(times) for model, times in self._times.items()}
        in_flight = []
        for flight in self.flights:
            if (duration := flight.duration(usual.get(flight.model))) is None:
                return None
            usual.setdefault(flight.model, duration)
            in_flight.append(flight.seconds_left(duration))
        if not in_flight:
            return None
        waiting = self._undone - Counter(flight.model for flight in self.flights)
        # A model that has not had its turn yet counts as the quickest so far.
        queued = sum(count * usual.get(model, min(usual.values())) for model, count in waiting.items())
        return round(max(*in_flight, (queued + sum(in_flight)) / len(in_flight)), 1)
