"""Results kept for as long as the object they were computed from."""

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Holder = TypeVar("Holder")


def remembered(size: int | None = 8) -> Callable[[Function], Function]:
    """Keep a function's latest results on its first argument. The others must be positional and hashable.

    Unlike `cached_property` in Python 3.11, it holds no lock, so one reader's bootstrap never stalls another's page.
    """

    def decorate(function: Function) -> Function:
        key = f"{function.__module__}.{function.__qualname__}"

        @wraps(function)
        def recall(holder: Any, *arguments: Any) -> Any:
            if key not in vars(holder):
                # A strong reference would be a cycle, and keep the results until the next full collection.
                held = weakref.ref(holder)
                vars(holder)[key] = lru_cache(size)(lambda *given: function(held(), *given))
            return vars(holder)[key](*arguments)

        return cast(Function, recall)

    return decorate


def copy_without_memory(holder: Holder) -> Holder:
    """Return a shallow copy that remembers no results. Theirs are the only attributes with a dot in the name."""
    fresh = object.__new__(type(holder))
    vars(fresh).update({name: value for name, value in vars(holder).copy().items() if "." not in name})
    return fresh
