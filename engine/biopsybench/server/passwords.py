"""Local accounts' passwords, and the brake on guessing them."""

import math
import threading
from datetime import timedelta

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from biopsybench.errors import InputError
from biopsybench.store.access import Person
from biopsybench.store.people import folded
from biopsybench.store.store import Store

SHORTEST, LONGEST = 12, 1024
WINDOW = timedelta(minutes=15)
# The tight limit is on a name from one address, so that a stranger cannot cheaply lock a colleague out.
TRIES_FOR_NAME_AT_ADDRESS, TRIES_FOR_NAME, TRIES_FROM_ADDRESS = 5, 30, 100

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a crowd at the door must not run them all at once.
_one_at_a_time = threading.Lock()


class Throttled(InputError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"Too many attempts. Try again in {math.ceil(seconds / 60)} min.")


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST or len(set(password)) < 5:
        raise InputError(f"A password needs {SHORTEST} to {LONGEST} varied characters. A few unrelated words will do.")
    with _one_at_a_time:
        return _hasher.hash(password)


def check_password(store: Store, name: str, password: str, address: str) -> Person:
    """Return the account, or refuse in the same words and time whether or not the name exists."""
    person = store.people.named(name)
    stored = store.people.password_hash(person.id) if person and not person.disabled else None
    # Counted by password too, so that a new one from the administrator works at once.
    key = f"{folded(name)} {stored}"
    own_limits = {f"pair {address} {key}": TRIES_FOR_NAME_AT_ADDRESS, f"name {key}": TRIES_FOR_NAME}
    for counter, limit in {**own_limits, f"address {address}": TRIES_FROM_ADDRESS}.items():
        if wait := store.throttle.attempt(counter, limit, WINDOW):
            raise Throttled(wait)
    if not _matches(stored, password) or person is None:
        raise InputError("That name and password do not match. An administrator can set a new password for you.")
    for counter in own_limits:
        store.throttle.clear(counter)
    return person


def _matches(stored: str | None, password: str) -> bool:
    with _one_at_a_time:
        if stored is None:
            _hasher.hash(password)
            return False
        try:
            return _hasher.verify(stored, password)
        except VerificationError:
            return False
