"""What the last digits of a result depend on."""

import platform
from functools import cache
from importlib.metadata import version

_LIBRARIES = ("biopsybench", "numpy", "scipy", "pandas", "scikit-learn", "numba", "deap")


@cache
def libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def software() -> dict[str, str]:
    return libraries() | {"Python": platform.python_version()}


def environment() -> dict[str, str]:
    """Add the type of processor, because a search in compiled code can take another path on another."""
    from llvmlite.binding import get_host_cpu_name

    return software() | {"processor": f"{platform.machine()} {get_host_cpu_name()}"}
