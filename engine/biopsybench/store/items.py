"""What every stored item has: an owner, a name, a size, a history and an end."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Select, bindparam, case, func, insert, select, update

from biopsybench.errors import InputError
from biopsybench.store.access import Access, NotFound, Person, find_person, shared_with, visible
from biopsybench.store.audit import Event, note_export, read_events
from biopsybench.store.database import DiskFull
from biopsybench.store.erasing import with_descendants
from biopsybench.store.formats import LARGEST_ITEM_MB, MB
from biopsybench.store.limits import read_limits
from biopsybench.store.schema import items, new_id, now, people, revisions, shares, sources

if TYPE_CHECKING:
    from biopsybench.store.store import Store

MAX_NAME = 500
_ALLOWED = select(people.c.id).where(people.c.id == bindparam("id"), ~people.c.disabled)


@dataclass(frozen=True)
class Item:
    id: str
    kind: str
    name: str
    owner: str
    access: Access
    parent: str | None
    created: datetime


@dataclass(frozen=True)
class Derived:
    """Something that goes when its parent is deleted. The name is None where it is private to a colleague."""

    kind: str
    name: str | None
    owner: str


def checked_name(name: str) -> str:
    if not 0 < len(name := name.strip()) <= MAX_NAME:
        raise InputError(f"A name has 1 to {MAX_NAME} characters. Give another.")
    return name


def storage_used(connection: Connection, person: Person) -> int:
    """What she cannot open she cannot delete either, so it does not count against her."""
    owned = select(func.total(items.c.size)).where(items.c.owner_id == person.id, visible(person))
    return int(connection.execute(owned).scalar_one())


def grow(connection: Connection, id: str, size: int, **values: Any) -> None:
    connection.execute(update(items).where(items.c.id == id).values(size=items.c.size + size, updated=now(), **values))


class Items:
    def __init__(self, store: "Store", person: Person) -> None:
        self.person = person
        self._store = store

    def item(self, id: str) -> Item:
        with self._reading() as connection:
            return self._require(connection, id)

    def rename(self, id: str, name: str) -> None:
        with self._writing() as connection:
            self._require(connection, id, "edit")
            grow(connection, id, 0, name=checked_name(name))
            # A cached result carries its dataset's name.
            stale = connection.scalars(select(with_descendants(items.c.id == id))).all()
        self._store.cache.forget(stale)

    def derived(self, id: str) -> list[Derived]:
        """Return everything, whoever made it, that deleting this would also delete."""
        family = select(with_descendants(items.c.parent_id == id))
        query = select(items.c.kind, case((visible(self.person), items.c.name)), people.c.name).join(people)
        with self._reading() as connection:
            self._require(connection, id, "own")
            rows = connection.execute(query.where(items.c.id.in_(family)).order_by(items.c.created))
            return [Derived(*row) for row in rows]

    def delete(self, id: str) -> None:
        """Erase an item and everything derived from it. Earlier backups still hold them."""
        with self._store.eraser.erasing() as (connection, erase):
            self._require(self._admitted(connection), id, "own")
            erase(items.c.id == id, self.person.name)

    def note_export(self, filename: str, id: str | None = None) -> None:
        with self._writing() as connection:
            note_export(connection, self.person.name, filename, self._require(connection, id) if id else None)

    def history(self, id: str) -> list[Event]:
        with self._reading() as connection:
            self._require(connection, id, "own")
            return read_events(connection, None, item_id=id)

    def storage_used(self) -> int:
        with self._reading() as connection:
            return storage_used(connection, self.person)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with self._store.database.reading() as connection:
            yield self._admitted(connection)

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with self._store.database.writing() as connection:
            yield self._admitted(connection)

    def _admitted(self, connection: Connection) -> Connection:
        """A page may keep a workspace after its person was removed."""
        if connection.scalar(_ALLOWED, {"id": self.person.id}) is None:
            raise InputError("You no longer have access. Sign in again, or ask the administrator.")
        return connection

    @cached_property
    def _listing(self) -> Select[*tuple[Any, ...]]:
        """The fields of an Item, for all that this person may see, newest first."""
        editable = shared_with(self.person.grantees, items, shares.c.access == "edit")
        access = case((items.c.owner_id == self.person.id, "own"), (editable, "edit"), else_="view")
        named = (items.c.id, items.c.kind, items.c.name, people.c.name.label("owner"), access.label("access"))
        query = select(*named, items.c.parent_id, items.c.created).join_from(items, people)
        return query.where(visible(self.person)).order_by(items.c.created.desc())

    def _require(self, connection: Connection, id: str, access: Access = "view", kind: str | None = None) -> Item:
        row = connection.execute(self._listing.where(items.c.id == id)).first()
        if row is None or kind not in (None, row.kind):
            raise NotFound
        if access == "own" and row.access != "own":
            raise InputError(f"Only its owner can do that. Ask {row.owner}.")
        if access == "edit" and row.access == "view":
            raise InputError(f"This is shared with you to view only. Ask {row.owner} to let you edit it.")
        return Item(*row)

    def _add_item(
        self, connection: Connection, kind: str, name: str, summary: Any, parent: str | None = None, id: str = ""
    ) -> Item:
        id = id or new_id()
        if parent is not None:
            self._require(connection, parent)
        values = {"kind": kind, "name": checked_name(name), "summary": summary, "parent_id": parent}
        connection.execute(insert(items).values(id=id, owner_id=self.person.id, **values))
        return self._require(connection, id)

    def _hold_cases_of_parent(self, connection: Connection, item: Item) -> None:
        inherited = connection.scalars(select(sources.c.source_id).where(sources.c.item_id == item.parent))
        held = [{"item_id": item.id, "source_id": source} for source in [item.parent, *inherited]]
        connection.execute(insert(sources).prefix_with("OR IGNORE"), held)

    def _add_revision(self, connection: Connection, id: str, body: Any, blob: bytes | None = None) -> None:
        size = len(json.dumps(body)) + len(blob or b"")
        if size > LARGEST_ITEM_MB * MB:
            raise InputError(
                f"This takes {size // MB:,} MB, and the most is {LARGEST_ITEM_MB} MB. Split it into parts."
            )
        self._charge(connection, id, size)
        advance = update(items).where(items.c.id == id).values(revision=items.c.revision + 1)
        number = connection.scalar(advance.returning(items.c.revision))
        values = {"item_id": id, "number": number, "author": self.person.name, "body": body, "blob": blob}
        connection.execute(insert(revisions), values)

    def _charge(self, connection: Connection, id: str, size: int) -> None:
        """Count new bytes against the item's owner, or refuse them."""
        owner = find_person(
            connection, people.c.id == select(items.c.owner_id).where(items.c.id == id).scalar_subquery()
        )
        assert owner is not None
        used, allowed = storage_used(connection, owner), read_limits(connection).storage_mb
        if used + size > allowed * MB:
            whose = "your" if owner.id == self.person.id else f"{owner.name}'s"
            raise InputError(
                f"This needs {size / MB:,.1f} MB, and {used / MB:,.1f} of {whose} {allowed:,} MB are in use. "
                "Delete datasets or studies that are no longer needed, or ask the administrator for more."
            )
        if not self._store.database.has_room(size):
            raise DiskFull
        grow(connection, id, size)
