"""One installation's store."""

import secrets
from functools import cached_property
from pathlib import Path

from sqlalchemy import func, insert, select

from biopsybench.errors import InputError
from biopsybench.store.audit import Event, note, read_events
from biopsybench.store.cache import Cache
from biopsybench.store.database import Database
from biopsybench.store.erasing import Eraser
from biopsybench.store.limits import Limits, read_limits
from biopsybench.store.people import People
from biopsybench.store.queue import Queue
from biopsybench.store.schema import items, settings
from biopsybench.store.signins import Throttle, Tokens
from biopsybench.store.uploads import Uploads
from biopsybench.store.workspace import Workspace


class Store:
    """Safe to share between threads, and to open from several processes. Items are reached through a workspace."""

    def __init__(self, home: Path) -> None:
        self.home = Path(home)
        self.database = Database(self.home)
        self.cache = Cache()
        self.uploads = Uploads(self.home)
        self.eraser = Eraser(self.database, self.uploads, self.cache)
        self.people = People(self.database, self.eraser)
        self.tokens = Tokens(self.database)
        self.throttle = Throttle(self.database)
        self.queue = Queue(self)

    def workspace(self, person_id: str) -> Workspace:
        if person := self.people.get(person_id):
            return Workspace(self, person)
        raise InputError("This workspace has been removed. Reload the page.")

    @cached_property
    def pseudonym_key(self) -> bytes:
        return self.secret("pseudonyms")

    def secret(self, name: str) -> bytes:
        """Return 32 random bytes that stay the same for this name, through restarts and backups."""
        name = f"secret {name}"
        with self.database.writing() as connection:
            connection.execute(insert(settings).prefix_with("OR IGNORE").values(name=name, value=secrets.token_hex(32)))
            return bytes.fromhex(
                connection.execute(select(settings.c.value).where(settings.c.name == name)).scalar_one()
            )

    def limits(self) -> Limits:
        with self.database.reading() as connection:
            return read_limits(connection)

    def set_limits(self, limits: Limits) -> None:
        chosen = limits.model_dump(exclude_unset=True)
        with self.database.writing() as connection:
            connection.execute(insert(settings).prefix_with("OR REPLACE").values(name="limits", value=chosen))

    def note(self, person: str, action: str, detail: str) -> None:
        """Add to the audit record something that concerns no item, such as a change to an account."""
        with self.database.writing() as connection:
            note(connection, person, action, detail=detail)

    def audit(self, limit: int | None = 100) -> list[Event]:
        """Return everyone's actions, newest first. For administrators."""
        with self.database.reading() as connection:
            return read_events(connection, limit)

    def storage_by_person(self) -> dict[str, int]:
        with self.database.reading() as connection:
            rows = connection.execute(select(items.c.owner_id, func.sum(items.c.size)).group_by(items.c.owner_id))
            return dict(rows.all())

    def close(self) -> None:
        self.database.engine.dispose()
