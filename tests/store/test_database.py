import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event

from biopsybench.errors import InputError
from biopsybench.store import database, schema
from biopsybench.store.store import Store


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_migrations_build_the_schema_that_the_code_uses(lab):
    assert ScriptDirectory(database.MIGRATIONS).get_current_head() == schema.REVISION
    with lab.store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_only_the_servers_user_can_read_the_home(lab):
    lab.first.submit_task("upload", {}, b"zip")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [lab.home, *lab.home.iterdir()]} == {0}


def test_a_store_from_a_newer_version_is_refused_untouched(lab, run_cli, monkeypatch):
    lab.store.close()
    with closing(sqlite3.connect(lab.store.database.path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = files_of(lab.home)
    with pytest.raises(InputError, match="newer version"):
        Store(lab.home)
    monkeypatch.setenv("BIOPSYBENCH_HOME", str(lab.home))
    refusal = run_cli("users", "list")
    assert (refusal.returncode, "Upgrade biopsybench" in refusal.stderr) == (2, True)
    assert files_of(lab.home) == before


def test_another_file_in_the_stores_place_is_refused_untouched(tmp_path):
    (tmp_path / database.FILE_NAME).write_text("age,outcome\n" * 100)
    before = files_of(tmp_path)
    with pytest.raises(InputError, match="cannot be read as a biopsybench store"):
        Store(tmp_path)
    assert files_of(tmp_path) == before


def test_several_may_open_a_new_home_at_once(tmp_path):
    with ThreadPoolExecutor(4) as threads:
        keys = set(threads.map(lambda _: Store(tmp_path / "home").pseudonym_key, range(4)))
    assert len(keys) == 1


def test_a_write_that_runs_out_of_space_is_explained_and_damages_nothing(lab):
    study = lab.finished_study()
    # SQLite treats this bound as the end of the disk.
    event.listen(lab.store.database.engine, "checkout", lambda raw, *_: raw.execute("PRAGMA max_page_count = 1"))
    with pytest.raises(InputError, match="disk is full"):
        lab.first.save_record("note", "big", {}, blob=bytes(1_000_000))
    later = Store(lab.home)
    assert later.workspace(lab.first.person.id).records("note") == []
    assert len(later.workspace(lab.first.person.id).result(study).predictions) == 120
    with later.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


def test_the_last_space_is_kept_for_deleting(lab, monkeypatch):
    monkeypatch.setattr(database, "RESERVE_BYTES", 10**18)
    with pytest.raises(InputError, match="disk is full"):
        lab.finished_study()
    lab.first.delete(lab.dataset)
    assert lab.first.datasets() == []
