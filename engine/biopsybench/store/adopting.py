"""Bringing what was done without an account on another machine into an account on this one."""

from sqlalchemy import Connection, Row, insert, select

from biopsybench.store.access import Person
from biopsybench.store.audit import note
from biopsybench.store.database import DiskFull
from biopsybench.store.schema import items, jobs, log_entries, people, revisions, sources, units
from biopsybench.store.store import Store

_WITHOUT_AN_ACCOUNT = (
    select(items).join(people).where(people.c.kind.in_(["guest", "owner"]), items.c.kind != "task")
).order_by(items.c.created)


def adopt(laptop: Store, store: Store, person: Person) -> int:
    """Copy the guests' and the owner's items, privately and with their history, and return how many were new here."""
    adopted = 0
    with laptop.database.reading() as there, store.database.writing() as here:
        present = set(here.scalars(select(items.c.id)))
        for item in there.execute(_WITHOUT_AN_ACCOUNT).all():
            # What was made from an account's work stays behind with it.
            if item.id in present or (item.parent_id and item.parent_id not in present):
                continue
            if not store.database.has_room(item.size):
                raise DiskFull
            _copy(there, here, item, person)
            present.add(item.id)
            adopted += 1
    return adopted


def _copy(there: Connection, here: Connection, item: Row, person: Person) -> None:
    here.execute(insert(items), {**item._mapping, "owner_id": person.id})
    for table in (revisions, sources, jobs, units, log_entries):
        # Log entries are numbered by each store for itself.
        columns = [column for column in table.c if column.name != "id"]
        query = select(*columns).where(table.c.item_id == item.id).order_by(*table.primary_key)
        if rows := [dict(row) for row in there.execute(query).mappings()]:
            here.execute(insert(table), rows)
    note(here, person.name, "uploaded", item, "from a backup of another installation")
