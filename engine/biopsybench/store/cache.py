"""Datasets and results that were opened lately. They never change, so only deletion makes one stale."""

from collections.abc import Callable, Iterable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from biopsybench.store.formats import MB

T = TypeVar("T")
_BUDGET = 1000 * MB
# A small dataset also carries what pages computed from it. This bounds the number of entries at 100.
_LEAST_WEIGHT = _BUDGET // 100


class Cache:
    """Shared by everyone, so access is checked before it is asked."""

    def __init__(self) -> None:
        self._entries: LRUCache[str, tuple[Any, int]] = LRUCache(_BUDGET, getsizeof=lambda entry: entry[1])
        self._lock = Lock()

    def get(self, id: str, load: Callable[[], tuple[T, int]]) -> T:
        """`load` returns the value and roughly the bytes that it takes."""
        with self._lock:
            if id in self._entries:
                return self._entries[id][0]
        value, size = load()
        with self._lock:
            # At most half, so that the largest dataset and its result fit together.
            return self._entries.setdefault(id, (value, min(max(size, _LEAST_WEIGHT), _BUDGET // 2)))[0]

    def forget(self, ids: Iterable[str]) -> None:
        with self._lock:
            for id in ids:
                self._entries.pop(id, None)
