"""A background task's input. It may identify patients, so it stays out of the database and its backups."""

import json
import shutil
import time
from collections.abc import Container
from pathlib import Path
from typing import Any

from biopsybench.store.database import DiskFull

_STALE_SECONDS = 3600


class Uploads:
    def __init__(self, home: Path) -> None:
        self._root = home / "uploads"

    def paths(self, id: str) -> tuple[Path, Path]:
        """Return where a task's payload and blob are."""
        return self._root / id / "payload.json", self._root / id / "blob"

    def save(self, id: str, payload: dict[str, Any], blob: bytes) -> None:
        payload_path, blob_path = self.paths(id)
        try:
            self._root.mkdir(mode=0o700, exist_ok=True)
            blob_path.parent.mkdir(mode=0o700)
            payload_path.write_text(json.dumps(payload))
            blob_path.write_bytes(blob)
        except OSError:
            raise DiskFull from None

    def discard(self, id: str) -> None:
        shutil.rmtree(self._root / id, ignore_errors=True)

    def sweep(self, wanted: Container[str]) -> None:
        """Remove what a crash left behind. A recent folder may be an upload that is not yet queued."""
        for folder in self._root.glob("*"):
            if folder.name not in wanted and time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                self.discard(folder.name)
