"""Networks and evidence as JSON, and the networks that ship with the package."""

import json
from collections import Counter
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from biopsybench.belief.network import Network
from biopsybench.errors import InputError
from biopsybench.paths import DATA

SHIPPED = ("hamilton", "wisconsin", "birads")
MAX_BYTES = 2_000_000
MAX_CLUES = 60
MAX_OUTCOMES = 30

Stored = TypeVar("Stored", bound=BaseModel)


@cache
def shipped_network(name: str = "hamilton") -> Network:
    return read_network((DATA / "belief" / f"{name}.json").read_bytes(), f"{name}.json")


def read_network(content: bytes, filename: str) -> Network:
    if filename.lower().endswith(".bif"):
        from biopsybench.belief.bif import from_bif

        _check_size(content, filename)
        return checked_network(from_bif(content))
    return checked_network(read_json(content, filename))


def checked_network(given: dict[str, Any]) -> Network:
    """Build a network from what a user typed or sent, within the limits of what a person can answer."""
    network = checked(Network, given)
    if len(network.clues) > MAX_CLUES:
        raise InputError(f"The network has {len(network.clues)} clues. Keep at most {MAX_CLUES}.")
    for clue in network.clues:
        if len(clue.outcomes) > MAX_OUTCOMES:
            raise InputError(f"{clue.name} has {len(clue.outcomes)} outcomes. Merge them into at most {MAX_OUTCOMES}.")
    return network


def checked(kind: type[Stored], given: dict[str, Any]) -> Stored:
    try:
        return kind.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        if error["type"] == "value_error":
            raise InputError(str(error["ctx"]["error"])) from None
        where = _describe_place(given, error["loc"])
        raise InputError(f"The {kind.__name__.lower()} has a fault at {where}: {error['msg']}. Correct it.") from None


def read_json(content: bytes, filename: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise InputError(f"{filename} gives '{key}' more than once. Keep one.")
        return dict(pairs)

    _check_size(content, filename)
    try:
        given = json.loads(content, object_pairs_hook=without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{filename} is not JSON ({error}). Correct it, and save it as UTF-8.") from None
    if not isinstance(given, dict):
        raise InputError(f"{filename} must hold a map from names to values, written in curly brackets.")
    return given


def to_json(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def _check_size(content: bytes, filename: str) -> None:
    if len(content) > MAX_BYTES:
        raise InputError(f"{filename} is over {MAX_BYTES // 10**6} MB. Check that it is the right file.")


def _describe_place(given: Any, path: tuple[int | str, ...]) -> str:
    """Name a clue or a band where the validator only numbers it."""
    words = []
    for step in path:
        if isinstance(step, int) and isinstance(given, list | tuple):
            given = given[step] if step < len(given) else None
            words.append(str(given.get("name") or step + 1) if isinstance(given, dict) else str(step + 1))
        elif isinstance(given, dict):
            given = given.get(step)
            words.append(str(step))
    return " › ".join(words)
