"""Who may see what. Every read of a stored item goes through `visible`."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, FromClause, exists, select

from biopsybench.errors import InputError
from biopsybench.store.schema import items, people, shares, sources

LAB = "lab"
Access = Literal["own", "edit", "view"]

_source_items = items.alias("source_items")


class NotFound(InputError):
    """The same for what is missing and what is forbidden, so that asking reveals nothing."""

    def __init__(self) -> None:
        super().__init__("This was deleted, or is not shared with you. Ask its owner to share it.")


@dataclass(frozen=True)
class Person:
    id: str
    kind: Literal["guest", "owner", "account", "oidc"]
    name: str
    is_admin: bool
    disabled: bool
    created: datetime

    @property
    def grantees(self) -> list[str]:
        """The names under which something can be shared with her. A guest is no part of the lab."""
        return [] if self.kind == "guest" else [self.id, LAB]


PERSON = select(*(people.c[each.name] for each in fields(Person)))


def find_person(connection: Connection, *conditions: ColumnElement[bool]) -> Person | None:
    row = connection.execute(PERSON.where(*conditions)).first()
    return Person(*row) if row else None


def shared_with(grantees: list[str], table: FromClause = items, *conditions: Any) -> ColumnElement[bool]:
    return exists().where(shares.c.item_id == table.c.id, shares.c.grantee.in_(grantees), *conditions)


def granted(person: Person, table: FromClause = items) -> ColumnElement[bool]:
    return (table.c.owner_id == person.id) | shared_with(person.grantees, table)


def visible(person: Person) -> ColumnElement[bool]:
    """An item opens for whoever owns it or was given it, and only while the same holds for each of its sources."""
    forbidden_source = exists().where(
        sources.c.item_id == items.c.id, _source_items.c.id == sources.c.source_id, ~granted(person, _source_items)
    )
    return granted(person) & ~forbidden_source
