"""How far a job has come."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

Status = Literal["queued", "running", "finished", "failed", "cancelled"]
ACTIVE = ("queued", "running")


class StoredUnit(NamedTuple):
    number: int
    unit: dict[str, Any]
    seconds: float | None
    """None until it is done."""


class Curve(BaseModel, frozen=True):
    """The best fitness so far, in one fit of one model."""

    model: str
    generations: list[int]
    fitness: list[tuple[float | None, ...]]
    """For each of `generations`, a value per island."""


class JobProgress(BaseModel, frozen=True):
    status: Status
    done: int
    total: int
    fraction: float
    """Of the whole job, counting the units in flight."""
    seconds_left: float | None = None
    place: int | None = None
    """In the queue, from 1, while none of its units is running."""
    waiting_for: str = ""
    curves: list[Curve] = []
    failure: str | None = None
    """Why a task failed. A study finishes even if its models fail, and its result says why they did."""

    @property
    def active(self) -> bool:
        return self.status in ACTIVE
