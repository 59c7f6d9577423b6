"""Giving a colleague, or the whole lab, an item to view or to edit."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import JSON, Connection, delete, func, insert, select

from biopsybench.errors import InputError
from biopsybench.store.access import LAB, PERSON, Person, find_person, granted, shared_with, visible
from biopsybench.store.audit import note
from biopsybench.store.items import Item, Items
from biopsybench.store.jobs import end_job
from biopsybench.store.progress import ACTIVE
from biopsybench.store.schema import items, jobs, people, shares, sources

_LAB_NAME = "the lab"
_grantees = people.alias("grantees")
Grant = Literal["view", "edit"]


@dataclass(frozen=True)
class Share:
    person_id: str
    """Or LAB."""
    name: str
    access: Grant


@dataclass(frozen=True)
class Holding(Item):
    size: int
    shared_with: list[str]
    """Names, which only the owner is told."""


class Sharing(Items):
    def holdings(self, owned: bool) -> list[Holding]:
        """Return items of every kind, newest first: her own, or else those shared with her."""
        names = func.json_group_array(func.coalesce(_grantees.c.name, _LAB_NAME), type_=JSON)
        granting = shares.outerjoin(_grantees, _grantees.c.id == shares.c.grantee)
        hers = items.c.owner_id == self.person.id
        told = select(names).select_from(granting).where(shares.c.item_id == items.c.id, hers).scalar_subquery()
        query = self._listing.add_columns(items.c.size, told).where(hers if owned else ~hers, items.c.kind != "task")
        with self._reading() as connection:
            return [Holding(*row) for row in connection.execute(query)]

    def colleagues(self) -> list[Person]:
        members = [] if self.person.kind == "guest" else self._store.people.members()
        return [each for each in members if each.id != self.person.id and not each.disabled]

    def shared_with_me(self) -> frozenset[str]:
        """Return the ids of colleagues' items that she may open now."""
        given = items.c.id.in_(select(shares.c.item_id).where(shares.c.grantee.in_(self.person.grantees)))
        with self._reading() as connection:
            query = select(items.c.id).where(given, items.c.owner_id != self.person.id, visible(self.person))
            return frozenset(connection.scalars(query))

    def sources(self, id: str) -> list[Item]:
        """Return the items whose cases this one holds. It opens only for those who may see them too."""
        with self._reading() as connection:
            self._require(connection, id)
            return self._sources(connection, id)

    def shares(self, id: str) -> list[Share]:
        name = func.coalesce(people.c.name, _LAB_NAME)
        query = select(shares.c.grantee, name, shares.c.access).outerjoin(people, people.c.id == shares.c.grantee)
        with self._reading() as connection:
            self._require(connection, id, "own")
            return [Share(*row) for row in connection.execute(query.where(shares.c.item_id == id).order_by(name))]

    def share(self, id: str, grantee: str, access: Grant = "view", with_sources: bool = False) -> None:
        """Share one item with a person or with LAB. Its sources are shared, to view, only if `with_sources` says so."""
        if self.person.kind == "guest":
            raise InputError("A guest's work cannot be shared. Sign in and move it into your account first.")
        with self._writing() as connection:
            item = self._require(connection, id, "own")
            if reason := connection.scalar(select(items.c.summary["unshareable"].as_string()).where(items.c.id == id)):
                raise InputError(reason)
            person = find_person(connection, people.c.id == grantee, people.c.kind != "guest", ~people.c.disabled)
            if grantee != LAB and (person is None or person.id == self.person.id):
                raise InputError("There is no such colleague. Choose another.")
            name, has_it = (person.name, granted(person)) if person else (_LAB_NAME, shared_with([LAB]))
            for source in self._sources(connection, id):
                if connection.scalar(select(has_it).select_from(items).where(items.c.id == source.id)):
                    continue
                if source.access != "own" or not with_sources:
                    remedy = "Share that too" if source.access == "own" else f"Ask {source.owner} to share that first"
                    raise InputError(f"This holds cases from “{source.name}”, which {name} may not see. {remedy}.")
                self._grant(connection, source, Share(grantee, name, "view"))
            self._grant(connection, item, Share(grantee, name, access))

    def unshare(self, id: str, grantee: str) -> None:
        """Whatever holds this item's cases closes to that person too, even what she made herself."""
        with self._writing() as connection:
            item = self._require(connection, id, "own")
            if connection.execute(delete(shares).where(shares.c.item_id == id, shares.c.grantee == grantee)).rowcount:
                person = find_person(connection, people.c.id == grantee)
                name = person.name if person else _LAB_NAME
                note(connection, self.person.name, "stopped sharing", item, f"with {name}")
                _cancel_closed_studies(connection, id)

    def _sources(self, connection: Connection, id: str) -> list[Item]:
        held = select(sources.c.source_id).where(sources.c.item_id == id)
        return [Item(*row) for row in connection.execute(self._listing.where(items.c.id.in_(held)))]

    def _grant(self, connection: Connection, item: Item, share: Share) -> None:
        values = {"item_id": item.id, "grantee": share.person_id, "access": share.access}
        connection.execute(insert(shares).prefix_with("OR REPLACE").values(values))
        note(connection, self.person.name, "shared", item, f"with {share.name}, to {share.access}")


def _cancel_closed_studies(connection: Connection, source_id: str) -> None:
    """Their owners may no longer train on these cases, and could neither see nor cancel what went on."""
    training = (sources.c.source_id == source_id, jobs.c.item_id == sources.c.item_id, jobs.c.status.in_(ACTIVE))
    query = PERSON.add_columns(items.c.id).join_from(people, items).where(items.c.id == jobs.c.item_id, *training)
    for *owner, id in connection.execute(query).all():
        if not connection.scalar(select(items.c.id).where(items.c.id == id, visible(Person(*owner)))):
            end_job(connection, id, "cancelled")
