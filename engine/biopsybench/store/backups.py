"""A backup is the whole store as it was at one moment: an SQLite file inside gzip, whose checksum shows any damage."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from filelock import Timeout

from biopsybench.errors import InputError
from biopsybench.store.database import (
    FILE_NAME,
    check_revision,
    full_disk_explained,
    make_private_folder,
    read_only,
    supervisor_lock,
)
from biopsybench.store.store import Store


def back_up(home: Path, target: Path) -> Path:
    """Write a backup, also while a server is busy, and return its path. In a folder, it is named by the time."""
    source = home / FILE_NAME
    if not source.exists() or check_revision(source) is None:
        raise InputError(f"There is no store in {home}. Set BIOPSYBENCH_HOME as it is set for the server.")
    if target.is_dir():
        target /= f"biopsybench-{_stamp()}.sqlite.gz"
    if target.exists():
        raise InputError(f"{target} exists, and is never overwritten. Give a new name, or a folder.")
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist. Create it, or give another.")
    # Under its final name, a backup is always complete.
    with TemporaryDirectory(dir=target.parent, prefix=".unfinished-") as folder:
        copy, packed = Path(folder) / FILE_NAME, Path(folder) / "packed"
        with full_disk_explained(), read_only(source) as connection:
            connection.execute("VACUUM INTO ?", [str(copy.resolve())])
        packed.touch(mode=0o600)
        with copy.open("rb") as plain, gzip.open(packed, "wb", compresslevel=1) as output:
            shutil.copyfileobj(plain, output)
        _move_durably(packed, target)
    return target


@contextmanager
def opened_backup(backup: Path, home: Path) -> Iterator[Store]:
    """Yield a checked and migrated copy of a backup, in a folder under `home` that goes afterwards."""
    if not backup.is_file():
        raise InputError(f"{backup} is not a file. Give one that `biopsybench backup` wrote.")
    make_private_folder(home)
    with TemporaryDirectory(dir=home, prefix=".restoring-") as folder:
        copy = Path(folder) / FILE_NAME
        copy.touch(mode=0o600)
        try:
            with gzip.open(backup) as source, copy.open("wb") as destination:
                shutil.copyfileobj(source, destination)
            revision = check_revision(copy, copied_from=backup)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            revision = None
        if revision is None:
            raise InputError(
                f"{backup} is damaged or is no backup, so nothing changed. Give one that `biopsybench backup` wrote."
            )
        with closing(Store(copy.parent)) as store:
            for id in store.queue.unfinished_tasks():
                store.queue.fail_task(id, "Uploaded files are not kept in a backup. Upload them again.")
            yield store


def restore(backup: Path, home: Path, replace: bool = False) -> Path | None:
    """Make a backup the store of a home. Return the folder in which the store that it replaced is kept."""
    current = home / FILE_NAME
    if current.exists() and not replace:
        raise InputError(f"{home} already holds a store. Add --replace to set it aside, or use another home.")
    with opened_backup(backup, home) as store:
        store.close()  # This merges its log into the file.
        try:
            with supervisor_lock(home).acquire(timeout=0):
                kept = _set_aside(home) if current.exists() else None
                for stray in home.glob(f"{FILE_NAME}-*"):  # The log of a lost store would damage this one.
                    stray.unlink()
                _move_durably(store.database.path, current)
        except Timeout:
            raise InputError(f"A server is using {home}. Stop it, then restore.") from None
    return kept


def _set_aside(home: Path) -> Path:
    folder = Path(mkdtemp(dir=home, prefix=f"replaced-{_stamp()}-"))
    for file in list(home.glob(f"{FILE_NAME}*")):
        shutil.move(file, folder)
    return folder


def _move_durably(source: Path, target: Path) -> None:
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    source.rename(target)


def _stamp() -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S}"
