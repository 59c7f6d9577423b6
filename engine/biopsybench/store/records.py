"""JSON records that keep every revision, logs that only grow, and drafts of forms."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, delete, func, insert, select

from biopsybench.store.access import NotFound, visible
from biopsybench.store.audit import note
from biopsybench.store.items import Item, Items, checked_name, grow
from biopsybench.store.schema import drafts, events, items, log_entries, revisions

_BUILT_IN_KINDS = ("dataset", "study", "task")


@dataclass(frozen=True)
class Record(Item):
    revision: int
    author: str
    saved: datetime
    """When this revision was."""
    body: Any


@dataclass(frozen=True)
class LogEntry:
    author: str
    at: datetime
    body: Any


class Records(Items):
    def save_record(
        self,
        kind: str,
        name: str,
        body: Any,
        *,
        id: str | None = None,
        parent: str | None = None,
        blob: bytes | None = None,
        holds_cases: bool = True,
        unshareable: str = "",
    ) -> Record:
        """Add a record, or with `id` a revision of one.

        A record is deleted with the parent that it was first given. Unless every revision is saved with
        `holds_cases=False`, it also opens only for those who may see that parent. `unshareable` says why a new
        record may never be shared.
        """
        if kind in _BUILT_IN_KINDS:
            raise ValueError(f"A {kind} never changes, so it cannot be saved as a record.")
        with self._writing() as connection:
            if id is None:
                item = self._add_item(connection, kind, name, {"unshareable": unshareable}, parent)
                note(connection, self.person.name, "added", item)
            else:
                item = self._require(connection, id, "edit", kind)
                grow(connection, id, 0, name=checked_name(name))
            if holds_cases and item.parent is not None:
                self._hold_cases_of_parent(connection, item)
            self._add_revision(connection, item.id, body, blob)
            return self._record(connection, item.id)

    def record(self, id: str) -> Record:
        with self._reading() as connection:
            return self._record(connection, id)

    def records(self, kind: str, limit: int | None = None) -> list[Record]:
        """Return the latest revision of each record of a kind, hers or shared with her, newest first."""
        query = self._revisions().where(items.c.kind == kind, revisions.c.number == items.c.revision)
        with self._reading() as connection:
            return [Record(*row) for row in connection.execute(query.limit(limit))]

    def revisions(self, id: str) -> list[Record]:
        """Return every revision of a record, oldest first."""
        with self._reading() as connection:
            self._require(connection, id)
            query = self._revisions().where(items.c.id == id).order_by(revisions.c.number)
            return [Record(*row) for row in connection.execute(query)]

    def blob(self, id: str, revision: int | None = None) -> bytes | None:
        """Return the blob last saved with a record, up to the given revision."""
        with self._reading() as connection:
            latest = self._record(connection, id, revision).revision
            # Asking for the length does not read the blobs that are passed over.
            saved = (revisions.c.item_id == id, revisions.c.number <= latest, func.length(revisions.c.blob) >= 0)
            return connection.scalar(
                select(revisions.c.blob).where(*saved).order_by(revisions.c.number.desc()).limit(1)
            )

    def append_log(self, id: str, body: Any, topic: str = "") -> None:
        """Add to an item's log. Whoever may see the item adds to it and reads it, so an entry must hold no cases."""
        with self._writing() as connection:
            item = self._require(connection, id)
            connection.execute(insert(log_entries).values(item_id=id, author=self.person.name, body=body))
            if topic:
                note(connection, self.person.name, "logged", item, topic)

    def log(self, id: str) -> list[LogEntry]:
        """Return an item's log, oldest first. Nobody can change or remove an entry."""
        query = select(log_entries.c.author, log_entries.c.at, log_entries.c.body).where(log_entries.c.item_id == id)
        with self._reading() as connection:
            self._require(connection, id)
            return [LogEntry(*row) for row in connection.execute(query.order_by(log_entries.c.id))]

    def count_logged(self, topic: str) -> int:
        """Count the log entries ever made on a topic, by anyone. The audit record outlasts every deletion."""
        with self._reading() as connection:
            query = select(func.count()).where(events.c.action == "logged", events.c.detail == topic)
            return connection.execute(query).scalar_one()

    def draft(self, key: str) -> Any:
        """Return what was last entered in a form, or None."""
        open_parent = select(items.c.id).where(items.c.id == drafts.c.parent_id, visible(self.person)).exists()
        query = select(drafts.c.body).where(*self._draft_of(key), drafts.c.parent_id.is_(None) | open_parent)
        with self._reading() as connection:
            return connection.scalar(query)

    def set_draft(self, key: str, body: Any, parent: str | None = None) -> None:
        """Keep a form's state, or drop it if `body` is None. Name the `parent` whose cases it quotes, if any."""
        # Pages call this on every run, and a write has to wait for the disk.
        if self.draft(key) == body:
            return
        with self._writing() as connection:
            connection.execute(delete(drafts).where(*self._draft_of(key)))
            if parent is not None:
                self._require(connection, parent)
            if body is not None:
                connection.execute(
                    insert(drafts).values(person_id=self.person.id, key=key, parent_id=parent, body=body)
                )

    def _draft_of(self, key: str) -> tuple[Any, ...]:
        return drafts.c.person_id == self.person.id, drafts.c.key == key

    def _revisions(self) -> Select[*tuple[Any, ...]]:
        query = self._listing.add_columns(revisions.c.number, revisions.c.author, revisions.c.at, revisions.c.body)
        return query.join(revisions, revisions.c.item_id == items.c.id).where(items.c.kind.not_in(_BUILT_IN_KINDS))

    def _record(self, connection: Connection, id: str, revision: int | None = None) -> Record:
        wanted = revisions.c.number == (items.c.revision if revision is None else revision)
        if row := connection.execute(self._revisions().where(items.c.id == id, wanted)).first():
            return Record(*row)
        raise NotFound
