"""What the last digits of a result depend on."""

import platform
from importlib.metadata import version

_PACKAGES = ("biopsybench", "numpy", "scipy", "pandas", "scikit-learn", "numba", "deap")


def software() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES} | {"Python": platform.python_version()}


def environment() -> dict[str, str]:
    """Add the type of processor, because a search in compiled code can take another path on another."""
    from llvmlite.binding import get_host_cpu_name

    return software() | {"processor": f"{platform.machine()} {get_host_cpu_name()}"}
