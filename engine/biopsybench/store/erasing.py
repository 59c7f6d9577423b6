"""Real deletion: an item, everything derived from it, and every copy in the log, in uploads and in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import CTE, ColumnElement, Connection, delete, func, select

from biopsybench.store.audit import note
from biopsybench.store.cache import Cache
from biopsybench.store.database import Database
from biopsybench.store.schema import items, log_entries
from biopsybench.store.uploads import Uploads

Erase = Callable[[ColumnElement[bool], str], None]


def with_descendants(chosen: ColumnElement[bool]) -> CTE:
    family = select(items.c.id).where(chosen).cte("family", recursive=True)
    return family.union(select(items.c.id).where(items.c.parent_id == family.c.id))


class Eraser:
    def __init__(self, database: Database, uploads: Uploads, cache: Cache) -> None:
        self._database = database
        self._uploads = uploads
        self._cache = cache

    @contextmanager
    def erasing(self) -> Iterator[tuple[Connection, Erase]]:
        """Yield a transaction, and a function that erases the chosen items in someone's name."""
        erased: list[str] = []
        with self._database.writing() as connection:
            yield connection, lambda chosen, person: erased.extend(_erase(connection, chosen, person))
        for id in erased:
            self._uploads.discard(id)
        self._cache.forget(erased)
        self._database.scrub()


def _erase(connection: Connection, chosen: ColumnElement[bool], person: str) -> list[str]:
    entries = select(func.count()).where(log_entries.c.item_id == items.c.id).scalar_subquery().label("entries")
    family = select(items.c.id, items.c.kind, items.c.name, entries).where(
        items.c.id.in_(select(with_descendants(chosen)))
    )
    doomed = connection.execute(family).all()
    for item in doomed:
        note(connection, person, "deleted", item, f"with {item.entries} log entries" if item.entries else "")
    connection.execute(delete(items).where(chosen))
    return [item.id for item in doomed]
