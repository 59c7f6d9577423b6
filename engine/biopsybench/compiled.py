"""numba's `njit`, with a cache that works wherever the package is installed."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from biopsybench.paths import home

# numba caches beside the source. Where it cannot, it needs a private folder, because the cache is unpickled.
if "NUMBA_CACHE_DIR" not in os.environ and not os.access(Path(__file__).parent, os.W_OK):
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    (home() / "compiled").mkdir(mode=0o700, exist_ok=True)
    os.environ["NUMBA_CACHE_DIR"] = str(home() / "compiled")


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function once per installation. It releases the GIL, and divides by zero as NumPy does."""
    from numba import config, njit

    # numba may have been imported, and have read its settings, before the folder above was chosen.
    config.reload_config()
    return njit(**{"cache": True, "nogil": True, "error_model": "numpy", **options})
