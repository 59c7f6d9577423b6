"""What an administrator does to accounts, from the page or the command line. Each step enters the audit record."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from biopsybench.errors import InputError
from biopsybench.server.passwords import hash_password
from biopsybench.store.access import Person
from biopsybench.store.adopting import adopt
from biopsybench.store.backups import opened_backup
from biopsybench.store.formats import MB
from biopsybench.store.limits import Limits
from biopsybench.store.store import Store

# Someone from the institution may have been suspended, or never let in.
_SHUT_OUT = {"account": "suspended", "oidc": "not admitted"}


@dataclass(frozen=True)
class Member:
    """A line in the list of accounts."""

    name: str
    role: str
    signs_in: str
    status: str
    stored_mb: float
    added: datetime


class Accounts:
    def __init__(self, store: Store, administrator: str) -> None:
        self._store = store
        self._people = store.people
        self._administrator = administrator

    def listing(self) -> list[Member]:
        stored = self._store.storage_by_person()
        return [
            Member(
                each.name,
                "administrator" if each.is_admin else "member",
                "with a password" if each.kind == "account" else "at the institution",
                _SHUT_OUT[each.kind] if each.disabled else "active",
                round(stored.get(each.id, 0) / MB, 1),
                each.created,
            )
            for each in self._people.members()
        ]

    def find(self, name: str) -> Person:
        if person := self._people.named(name):
            return person
        raise InputError(f"There is no account named {name}. `biopsybench users list` shows them all.")

    def has_work(self, person: Person) -> bool:
        return person.id in self._store.storage_by_person()

    def add(self, name: str, password: str, is_admin: bool = False) -> Person:
        person = self._people.add_account(name, hash_password(password), is_admin)
        self._note("added an administrator" if is_admin else "added an account", person.name)
        return person

    def set_password(self, person: Person, password: str) -> None:
        """Replace her password, which signs her out everywhere and lets her try again at once."""
        if person.kind != "account":
            raise InputError(f"{person.name} signs in at the institution. The password is changed there.")
        self._people.set_password_hash(person.id, hash_password(password))
        self._note("set a password", person.name)

    def set_admin(self, person: Person, is_admin: bool) -> None:
        self._people.set_admin(person.id, is_admin)
        self._note("made an administrator" if is_admin else "made an ordinary member", person.name)

    def set_suspended(self, person: Person, suspended: bool) -> None:
        self._people.set_disabled(person.id, suspended)
        self._note("suspended an account" if suspended else "admitted an account", person.name)

    def give_work(self, giver: Person, taker: Person) -> int:
        """Return how many items changed hands."""
        if giver.id == taker.id:
            raise InputError(f"{giver.name} cannot be given her own work. Name another account.")
        moved = self._people.move_work(giver.id, taker.id)
        if self._administrator != taker.name:  # The store notes who took it, but not who decided so.
            self._note("moved work", f"from {giver.name} to {taker.name}")
        return moved

    def adopt(self, person: Person, backup: Path | None) -> int:
        """Give her what was done without an account in a laptop's backup, or else the work of this store's owner."""
        if backup is None:
            return self.give_work(self._people.local_owner(), person)
        with opened_backup(backup, self._store.home) as laptop:
            return adopt(laptop, self._store, person)

    def remove(self, person: Person, heir: Person | None = None) -> None:
        """Remove an account. Its work goes to the heir, or is erased with whatever others made from it."""
        if heir:
            self.give_work(person, heir)
        self._people.remove(person.id)
        self._note("removed an account", person.name)

    def set_limits(self, limits: Limits) -> None:
        before = self._store.limits().model_dump()
        self._store.set_limits(limits)
        if changes := [f"{name} {before[name]:g} to {value:g}" for name, value in limits if value != before[name]]:
            self._note("changed the limits", ", ".join(changes))

    def _note(self, action: str, detail: str) -> None:
        self._store.note(self._administrator, action, detail)
