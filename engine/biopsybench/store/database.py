"""The SQLite file: private, migrated, durable, and safe on a full disk."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import OperationalError

from biopsybench.errors import InputError
from biopsybench.store.schema import REVISION

if TYPE_CHECKING:
    from filelock import FileLock

FILE_NAME = "store.sqlite"
MIGRATIONS = Path(__file__).parent / "migrations"
# Kept free, so that signing in, cancelling and deleting still work when nothing new fits.
RESERVE_BYTES = 32_000_000
_WAIT_SECONDS = 60
_SCRUB_SECONDS = 2


class DiskFull(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The disk is full or cannot be written to, so this was not saved. What was stored before is safe. "
            "Delete datasets or studies that you no longer need, or ask the administrator for more space."
        )


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        revision = check_revision(self.path) if self.path.exists() else None
        make_private_folder(home)
        if revision != REVISION:
            with full_disk_explained():
                _migrate(self.path)
        # Without secure_delete, deleted rows would stay readable in the file's free pages.
        self.engine = _engine(self.path, "foreign_keys=ON", "secure_delete=ON", "journal_size_limit=16000000")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Yield one consistent view, which never waits for a writer."""
        with full_disk_explained(), self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Yield a transaction that holds the write lock from its start, so that what it checks stays true."""
        with full_disk_explained(), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.path).free

    def has_room(self, size: int = 0) -> bool:
        # New data is written twice: to the write-ahead log, then to the file.
        return self.free_bytes() >= 2 * size + RESERVE_BYTES

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what was just deleted.

        Writers wait while this waits for readers, so during a backup it gives up. The supervisor comes back to it.
        """
        with full_disk_explained(), closing(sqlite3.connect(self.path, timeout=_SCRUB_SECONDS)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def supervisor_lock(home: Path) -> "FileLock":
    """Return the lock that is held by the one supervisor that runs a home's jobs."""
    from filelock import FileLock

    return FileLock(home / "supervisor.lock", mode=0o600)


@contextmanager
def full_disk_explained() -> Iterator[None]:
    try:
        yield
    except (OperationalError, sqlite3.OperationalError) as error:
        cause: Any = getattr(error, "orig", error)
        if cause.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise DiskFull from None
        raise


def make_private_folder(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=home).close()
    except OSError as error:
        raise InputError(
            f"Nothing can be stored in {home}: {error.strerror}. Set BIOPSYBENCH_HOME to a folder of your own."
        ) from None


def read_only(path: Path) -> closing[sqlite3.Connection]:
    """Return a connection to read through, which leaves the file and its folder as they are."""
    # On closing, a writable connection merges a write-ahead log into the file, and a read-only one leaves its own.
    mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True, timeout=_WAIT_SECONDS))


def check_revision(path: Path, copied_from: Path | None = None) -> str | None:
    """Return a store's schema revision, or None if it is still empty, without changing the file."""
    try:
        with full_disk_explained(), read_only(path) as connection:
            if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                return None
            (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{copied_from or path} cannot be read as a biopsybench store ({error}). "
            "Check the path and its permissions, or use a backup."
        ) from None
    if revision > REVISION:
        raise InputError(
            f"{copied_from or path} was written by a newer version of biopsybench, and has been left untouched. "
            "Upgrade biopsybench to open it."
        )
    return revision


def _engine(path: Path, *pragmas: str) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"isolation_level": None, "timeout": _WAIT_SECONDS},
        hide_parameters=True,  # An error is logged, and its parameters are patient data.
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        for pragma in (*pragmas, "synchronous=FULL", "journal_mode=WAL"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _migrate(path: Path) -> None:
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    # Foreign keys stay off here, or rebuilding a table would cascade to its children.
    engine = _engine(path, "auto_vacuum=FULL")
    with FileLock(path.with_name("migration.lock"), mode=0o600):
        # SQLite gives its companion files the permissions of this one. If it exists it is not opened here, because
        # closing any descriptor would drop the locks that this process holds on it.
        if not path.exists():
            path.touch(mode=0o600)
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
        engine.dispose()
