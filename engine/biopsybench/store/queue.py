"""The supervisor's side of the queue."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import func, select, update

from biopsybench.errors import InputError
from biopsybench.store.database import DiskFull
from biopsybench.store.datasets import read_dataset
from biopsybench.store.formats import PackedDataset
from biopsybench.store.items import grow
from biopsybench.store.jobs import end_job
from biopsybench.store.progress import ACTIVE, JobProgress, StoredUnit
from biopsybench.store.schema import items, jobs, people, units

if TYPE_CHECKING:
    from biopsybench.store.store import Store

_ACTIVE = jobs.c.status.in_(ACTIVE)
_ACTIVE_JOBS = (
    select(items.c.id, items.c.kind, items.c.owner_id)
    .join_from(jobs, items)
    .join(people)
    .where(_ACTIVE, ~people.c.disabled)
    .order_by(items.c.created)
)


class QueuedJob(NamedTuple):
    id: str
    kind: str
    owner_id: str


class Queue:
    def __init__(self, store: "Store") -> None:
        self._store = store
        self._database = store.database

    def active(self) -> list[QueuedJob]:
        """Return the unfinished jobs, oldest first. Those of a disabled person wait."""
        with self._database.reading() as connection:
            return [QueuedJob(*row) for row in connection.execute(_ACTIVE_JOBS)]

    def unfinished_tasks(self) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(select(items.c.id).join(jobs).where(_ACTIVE, items.c.kind == "task")))

    def units(self, id: str) -> list[StoredUnit]:
        query = select(units.c.number, units.c.unit, units.c.seconds).where(units.c.item_id == id)
        with self._database.reading() as connection:
            return [StoredUnit(*row) for row in connection.execute(query.order_by(units.c.number))]

    def study_inputs(self, id: str) -> tuple[PackedDataset, dict[str, Any]] | None:
        """Return a study's dataset and plan, unless it has just been deleted."""
        with self._database.reading() as connection:
            row = connection.execute(select(items.c.parent_id, items.c.summary).where(items.c.id == id)).first()
            return (read_dataset(connection, row.parent_id), row.summary) if row else None

    def save_results(self, results: Iterable[tuple[str, int, float, bytes]]) -> None:
        """Commit (study, unit number, seconds, result) together. A unit is saved once, and only while it is wanted."""
        with self._database.writing() as connection:
            for id, number, seconds, result in results:
                waiting = update(units).where(
                    units.c.item_id == id, units.c.number == number, units.c.seconds.is_(None)
                )
                if connection.execute(waiting.values(seconds=seconds, result=result)).rowcount:
                    counting = update(jobs).where(jobs.c.item_id == id).values(done=jobs.c.done + 1, status="running")
                    if connection.scalar(counting.returning(jobs.c.done == jobs.c.total)):
                        end_job(connection, id, "finished")
                        taken = select(func.sum(func.length(units.c.result))).where(units.c.item_id == id)
                        connection.execute(update(items).where(items.c.id == id).values(size=taken.scalar_subquery()))

    def save_progress(self, progress: Mapping[str, JobProgress]) -> None:
        with self._database.writing() as connection:
            for id, each in progress.items():
                live = each.model_dump(mode="json", exclude={"status", "done", "total", "failure"})
                connection.execute(
                    update(jobs).where(jobs.c.item_id == id, _ACTIVE).values(status=each.status, live=live)
                )

    def finish_task(self, id: str, dataset: PackedDataset, summary: dict[str, Any]) -> None:
        """Give the task's owner its dataset, or fail the task if she has no room for it."""
        try:
            with self._database.writing() as connection:
                if end_job(connection, id, "finished"):
                    release = update(items).where(items.c.id == id).values(size=0)
                    owner = self._store.workspace(connection.execute(release.returning(items.c.owner_id)).scalar_one())
                    grow(connection, id, 0, parent_id=owner.add_packed_dataset(connection, dataset, summary))
                    connection.execute(update(jobs).where(jobs.c.item_id == id).values(done=1))
        except DiskFull:
            raise
        except InputError as error:
            self.fail_task(id, str(error))
        self._store.uploads.discard(id)

    def fail_task(self, id: str, reason: str) -> None:
        with self._database.writing() as connection:
            end_job(connection, id, "failed", reason)
        self._store.uploads.discard(id)
