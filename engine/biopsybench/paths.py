"""Where the shipped files and the user's own files live."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the app inside the package; a checkout has it at the top.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parents[1]
DATA = APP_ROOT / "data"


def home() -> Path:
    """Return the folder that holds everything users store."""
    from platformdirs import user_data_path

    return Path(os.environ.get("BIOPSYBENCH_HOME") or user_data_path("biopsybench")).expanduser().resolve()
