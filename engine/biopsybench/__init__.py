"""Would this classifier spare women a breast biopsy without missing cancers?"""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `biopsybench --help` does not wait for numba.
_EXPORTS = {
    "DGPClassifier": "biopsybench.evolution.classifiers",
    "GPClassifier": "biopsybench.evolution.classifiers",
    "InputError": "biopsybench.errors",
    "evaluate": "biopsybench.evaluation.evaluate",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'biopsybench' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
