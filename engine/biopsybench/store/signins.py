"""Sign-in tokens and the throttle on attempts. Only hashes are kept, so a copy of the store signs nobody in."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, insert, select

from biopsybench.store.access import PERSON, Person
from biopsybench.store.database import Database
from biopsybench.store.schema import attempts, now, people, tokens

# Built once, because it runs for every message from every browser.
_HOLDER = PERSON.join(tokens).where(
    tokens.c.hash == bindparam("hash"), tokens.c.expires > bindparam("now"), ~people.c.disabled
)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, person_id: str, lifetime: timedelta) -> str:
        token = secrets.token_urlsafe(32)
        with self._database.writing() as connection:
            connection.execute(delete(tokens).where(tokens.c.expires <= now()))
            connection.execute(insert(tokens).values(hash=_hash(token), person_id=person_id, expires=now() + lifetime))
        return token

    def person(self, token: str) -> Person | None:
        with self._database.reading() as connection:
            row = connection.execute(_HOLDER, {"hash": _hash(token), "now": now()}).first()
        return Person(*row) if row else None

    def revoke(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(tokens).where(tokens.c.hash == _hash(token)))


class Throttle:
    def __init__(self, database: Database) -> None:
        self._database = database

    def attempt(self, key: str, limit: int, window: timedelta) -> float:
        """Count an attempt and return 0, or return the seconds to wait. Call it before checking the password."""
        with self._database.writing() as connection:
            moment = now()
            connection.execute(delete(attempts).where(attempts.c.expires <= moment))
            recent = sorted(connection.scalars(select(attempts.c.expires).where(attempts.c.hash == _hash(key))))
            if len(recent) >= limit:
                return (recent[-limit] - moment).total_seconds()
            connection.execute(insert(attempts).values(hash=_hash(key), expires=moment + window))
            return 0

    def clear(self, key: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(attempts).where(attempts.c.hash == _hash(key)))
