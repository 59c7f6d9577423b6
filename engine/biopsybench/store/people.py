"""Guests, the local owner and the lab's members."""

import json
import unicodedata
from datetime import datetime
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from biopsybench.errors import InputError
from biopsybench.prose import counted
from biopsybench.store.access import PERSON, Person, find_person
from biopsybench.store.audit import note
from biopsybench.store.database import Database
from biopsybench.store.erasing import Eraser
from biopsybench.store.schema import drafts, items, new_id, people, shares, tokens

MAX_NAME = 100
_IS_MEMBER = people.c.kind.in_(["account", "oidc"])
_HAS_WORK = exists().where(items.c.owner_id == people.c.id)
# The record and the sharing lists use these for someone else.
_RESERVED = ("guest", "owner", "the lab")


class People:
    def __init__(self, database: Database, eraser: Eraser) -> None:
        self._database = database
        self._eraser = eraser

    def get(self, id: str) -> Person | None:
        return self._find(people.c.id == id)

    def named(self, name: str) -> Person | None:
        return self._find(people.c.folded_name == folded(name))

    def members(self) -> list[Person]:
        with self._database.reading() as connection:
            return [Person(*row) for row in connection.execute(PERSON.where(_IS_MEMBER).order_by(people.c.folded_name))]

    def guests_with_work(self) -> list[Person]:
        with self._database.reading() as connection:
            guests = PERSON.where(people.c.kind == "guest", _HAS_WORK).order_by(people.c.created)
            return [Person(*row) for row in connection.execute(guests)]

    def has_accounts(self) -> bool:
        return self._find(_IS_MEMBER) is not None

    def password_hash(self, id: str) -> str | None:
        with self._database.reading() as connection:
            return connection.scalar(select(people.c.password_hash).where(people.c.id == id))

    def add_guest(self) -> Person:
        with self._database.writing() as connection:
            return _add(connection, kind="guest", name="guest")

    def local_owner(self) -> Person:
        """Return the person who starts the server."""
        with self._database.writing() as connection:
            owner = find_person(connection, people.c.kind == "owner")
            return owner or _add(connection, kind="owner", name="owner", is_admin=True)

    def add_account(self, name: str, password_hash: str, is_admin: bool = False) -> Person:
        name = name.strip()
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise InputError(f"A user's name has 1 to {MAX_NAME} letters, digits or signs. Choose another.")
        with self._database.writing() as connection:
            if _taken(connection, name):
                raise InputError(f"The name {name} is taken. Choose another.")
            details = {"folded_name": folded(name), "password_hash": password_hash, "is_admin": is_admin}
            return _add(connection, kind="account", name=name, **details)

    def for_subject(self, issuer: str, subject: str, name: str, admitted: bool = True) -> Person:
        """Return whom an identity provider vouches for. Only the subject identifies her, never the name."""
        identity, name = json.dumps([issuer, subject]), name.strip()[:MAX_NAME] or "member"
        with self._database.writing() as connection:
            if known := find_person(connection, people.c.subject == identity):
                return known
            names = (f"{name} ({number})" if number > 1 else name for number in count(1))
            free = next(each for each in names if not _taken(connection, each))
            details = {"folded_name": folded(free), "subject": identity, "disabled": not admitted}
            return _add(connection, kind="oidc", name=free, **details)

    def set_password_hash(self, id: str, password_hash: str) -> None:
        self._change(id, sign_out=True, password_hash=password_hash)

    def set_admin(self, id: str, is_admin: bool) -> None:
        self._change(id, sign_out=False, is_admin=is_admin)

    def set_disabled(self, id: str, disabled: bool) -> None:
        self._change(id, sign_out=disabled, disabled=disabled)

    def move_work(self, from_id: str, to_id: str) -> int:
        """Give one person's items and drafts to another, and return how many items moved. Links stay the same."""
        with self._database.writing() as connection:
            giver, taker = (_existing(connection, id) for id in (from_id, to_id))
            if giver == taker:
                return 0
            moved = connection.execute(update(items).where(items.c.owner_id == from_id).values(owner_id=to_id)).rowcount
            # Where both have a draft of the same form, the taker keeps hers.
            move_drafts = update(drafts).prefix_with("OR IGNORE").where(drafts.c.person_id == from_id)
            connection.execute(move_drafts.values(person_id=to_id))
            owned = select(items.c.id).where(items.c.owner_id == to_id)
            connection.execute(delete(shares).where(shares.c.grantee == to_id, shares.c.item_id.in_(owned)))
            if moved:
                note(connection, taker.name, "took over", detail=f"{counted(moved, 'item')} from {giver.name}")
            return moved

    def remove(self, id: str) -> None:
        """Erase a person, her work, and whatever others derived from it."""
        with self._eraser.erasing() as (connection, erase):
            person = _existing(connection, id)
            erase(items.c.owner_id == id, f"removal of {person.name}")
            connection.execute(delete(shares).where(shares.c.grantee == id))
            connection.execute(delete(people).where(people.c.id == id))

    def forget_departed_guests(self, before: datetime) -> None:
        """Drop the guests who can no longer come back and who left nothing."""
        signed_in = exists().where(tokens.c.person_id == people.c.id, tokens.c.expires > before)
        with self._database.writing() as connection:
            departed = (people.c.kind == "guest", people.c.created < before, ~signed_in, ~_HAS_WORK)
            connection.execute(delete(people).where(*departed))

    def _find(self, condition: ColumnElement[bool]) -> Person | None:
        with self._database.reading() as connection:
            return find_person(connection, condition)

    def _change(self, id: str, sign_out: bool, **values: Any) -> None:
        with self._database.writing() as connection:
            _existing(connection, id)
            connection.execute(update(people).where(people.c.id == id).values(values))
            if sign_out:
                connection.execute(delete(tokens).where(tokens.c.person_id == id))


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _taken(connection: Connection, name: str) -> bool:
    return folded(name) in _RESERVED or find_person(connection, people.c.folded_name == folded(name)) is not None


def _existing(connection: Connection, id: str) -> Person:
    if person := find_person(connection, people.c.id == id):
        return person
    raise InputError("That user has been removed. Choose another.")


def _add(connection: Connection, **values: Any) -> Person:
    id = new_id()
    connection.execute(insert(people).values(id=id, **values))
    return _existing(connection, id)
