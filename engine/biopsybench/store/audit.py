"""The record of who uploaded, shared, exported and deleted what."""

from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import PurePath
from typing import Protocol

from sqlalchemy import Connection, insert, select

from biopsybench.store.schema import events

# A record may be named after a patient, and this record is never erased.
_NAMED_KINDS = ("dataset", "study")


@dataclass(frozen=True)
class Event:
    at: datetime
    person: str
    action: str
    kind: str
    name: str
    item_id: str | None
    detail: str


class Subject(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...


def note(connection: Connection, person: str, action: str, item: Subject | None = None, detail: str = "") -> None:
    about = {"kind": item.kind, "item_id": item.id} if item else {"kind": ""}
    name = item.name if item and item.kind in _NAMED_KINDS else ""
    connection.execute(insert(events).values(person=person, action=action, name=name, detail=detail, **about))


def note_export(connection: Connection, person: str, filename: str, item: Subject | None) -> None:
    """A record's file is named after it, so only the file's type is noted."""
    unnamed = item and item.kind not in _NAMED_KINDS
    note(connection, person, "exported", item, f"a {PurePath(filename).suffix} file" if unnamed else filename)


def read_events(connection: Connection, limit: int | None, item_id: str | None = None) -> list[Event]:
    query = select(*(events.c[each.name] for each in fields(Event))).order_by(events.c.id.desc())
    if item_id is not None:
        query = query.where(events.c.item_id == item_id)
    return [Event(*row) for row in connection.execute(query.limit(limit))]
