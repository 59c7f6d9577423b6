"""A person's side of the queue: background tasks, progress and Cancel."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from biopsybench.errors import InputError
from biopsybench.store.database import DiskFull
from biopsybench.store.items import Item, Items
from biopsybench.store.limits import read_limits
from biopsybench.store.progress import ACTIVE, JobProgress, Status
from biopsybench.store.schema import items, jobs, new_id, units

_TASK = {"task": "images"}


@dataclass(frozen=True)
class TaskInfo(Item):
    status: Status
    failure: str | None

    @property
    def dataset_id(self) -> str | None:
        """What a finished task made. The task is deleted with it."""
        return self.parent


def end_job(connection: Connection, id: str, status: Status, failure: str | None = None) -> bool:
    """Return whether the job was still active. An ended job never changes."""
    ending = update(jobs).where(jobs.c.item_id == id, jobs.c.status.in_(ACTIVE))
    ended = connection.execute(ending.values(status=status, failure=failure, live={})).rowcount > 0
    if ended and status != "finished":
        connection.execute(delete(units).where(units.c.item_id == id))
        connection.execute(update(items).where(items.c.id == id).values(size=0))
    return ended


class Jobs(Items):
    def progress(self, id: str) -> JobProgress:
        with self._reading() as connection:
            self._require(connection, id)
            job = connection.execute(select(jobs).where(jobs.c.item_id == id)).one()
        live = {"fraction": job.done / job.total, **job.live}
        progress = JobProgress(status=job.status, done=job.done, total=job.total, failure=job.failure, **live)
        # The supervisor cannot write this down itself.
        if progress.active and not self._store.database.has_room():
            return progress.model_copy(update={"waiting_for": "space on the disk, which is full"})
        return progress

    def cancel(self, id: str) -> None:
        with self._writing() as connection:
            self._require(connection, id, "edit")
            end_job(connection, id, "cancelled")
        self._store.uploads.discard(id)

    def submit_task(self, name: str, payload: dict[str, Any], blob: bytes) -> str:
        """Queue images to be measured into a dataset. The payload and the blob are erased however it ends."""
        id = new_id()
        if not self._store.database.has_room(len(blob)):
            raise DiskFull
        try:
            self._store.uploads.save(id, payload, blob)
            with self._writing() as connection:
                self._add_item(connection, "task", name, _TASK, id=id)
                self._charge(connection, id, len(blob))
                self._enqueue(connection, id, [_TASK])
        except Exception:
            self._store.uploads.discard(id)
            raise
        return id

    def tasks(self) -> list[TaskInfo]:
        query = self._listing.add_columns(jobs.c.status, jobs.c.failure).join(jobs, jobs.c.item_id == items.c.id)
        with self._reading() as connection:
            return [TaskInfo(*row) for row in connection.execute(query.where(items.c.kind == "task"))]

    def _enqueue(self, connection: Connection, id: str, work: list[dict[str, Any]]) -> None:
        limits = read_limits(connection)
        hers = (items.c.id == jobs.c.item_id, items.c.owner_id == self.person.id, jobs.c.status.in_(ACTIVE))
        count, waiting = connection.execute(
            select(func.count(), func.total(jobs.c.total - jobs.c.done)).where(*hers)
        ).one()
        if count >= limits.queued_jobs:
            raise InputError(f"You have {count} unfinished jobs, which is the limit. Wait for one, or cancel one.")
        if waiting + len(work) > limits.queued_units:
            raise InputError(
                f"This needs {len(work):,} fits and you have {waiting:,.0f} waiting, but the limit is "
                f"{limits.queued_units:,}. Use fewer models, folds or repeats, or wait for your other studies."
            )
        connection.execute(insert(jobs).values(item_id=id, status="queued", total=len(work)))
        connection.execute(insert(units), [{"item_id": id, "number": n, "unit": unit} for n, unit in enumerate(work)])
