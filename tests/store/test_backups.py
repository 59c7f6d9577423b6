import gzip
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from biopsybench.store.access import LAB
from biopsybench.store.database import FILE_NAME, supervisor_lock
from biopsybench.store.store import Store
from tests.store.lab import plan


@pytest.fixture
def run_in(run_cli, monkeypatch):
    def run(home, *arguments):
        monkeypatch.setenv("BIOPSYBENCH_HOME", str(home))
        return run_cli(*arguments)

    return run


@pytest.fixture
def backup(lab, run_in, tmp_path):
    return Path(run_in(lab.home, "backup", tmp_path).stdout.strip())


def contents(home):
    with closing(sqlite3.connect(home / FILE_NAME)) as connection:
        return sorted(connection.iterdump())


def test_a_backup_made_during_a_write_gives_everything_back(lab, run_in, tmp_path):
    lab.first.share(lab.finished_study(), LAB, with_sources=True)
    lab.first.submit_study(lab.dataset, plan(), "queued")
    lab.second.append_log(lab.second.save_record("note", "n", {}, blob=b"blob").id, "entry")
    key, before = lab.store.pseudonym_key, contents(lab.home)
    with lab.store.database.writing() as connection:
        connection.exec_driver_sql("DELETE FROM items")
        assert run_in(lab.home, "backup", tmp_path / "it's a backup").returncode == 0
    assert stat.S_IMODE((tmp_path / "it's a backup").stat().st_mode) == 0o600

    assert run_in(tmp_path / "new", "restore", tmp_path / "it's a backup").returncode == 0
    assert contents(tmp_path / "new") == before
    restored = Store(tmp_path / "new")
    assert (restored.pseudonym_key, len(restored.queue.active())) == (key, 1)
    with restored.database.reading() as connection:
        modes = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "auto_vacuum")]
    assert modes == ["wal", 1]


def test_uploads_stay_out_of_a_backup_and_their_task_says_so(lab, run_in, tmp_path):
    lab.first.submit_task("upload", {}, b"UPLOAD-MARK")
    run_in(lab.home, "backup", tmp_path / "backup")
    assert b"UPLOAD-MARK" not in gzip.decompress((tmp_path / "backup").read_bytes())
    run_in(tmp_path / "new", "restore", tmp_path / "backup")
    (task,) = Store(tmp_path / "new").workspace(lab.first.person.id).tasks()
    assert "Upload them again" in task.failure


def test_a_store_is_replaced_only_when_asked_and_unused_and_is_then_kept(lab, run_in, backup):
    old = contents(lab.home)
    lab.finished_study()
    lab.store.close()
    new = contents(lab.home)
    assert "Add --replace" in run_in(lab.home, "restore", backup).stderr
    with supervisor_lock(lab.home):
        assert "A server is using" in run_in(lab.home, "restore", backup, "--replace").stderr
    assert contents(lab.home) == new

    assert run_in(lab.home, "restore", backup, "--replace").returncode == 0
    assert (contents(lab.home), contents(*lab.home.glob("replaced-*"))) == (old, new)


def test_a_damaged_store_can_be_replaced(lab, run_in, backup):
    old = contents(lab.home)
    lab.store.close()
    (lab.home / FILE_NAME).write_bytes(b"ruined" * 1000)
    assert run_in(lab.home, "restore", backup, "--replace").returncode == 0
    assert contents(lab.home) == old


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: b"", "is no backup"),
        (lambda whole: b"age,outcome\n" * 100, "is no backup"),
        (lambda whole: gzip.compress(b"age,outcome\n" * 100), "cannot be read as"),
        (lambda whole: whole[: len(whole) // 2], "is damaged"),
        (lambda whole: whole[:-500] + bytes([whole[-500] ^ 1]) + whole[-499:], "is damaged"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(lab, run_in, backup, spoil, cause):
    before = contents(lab.home)
    backup.write_bytes(spoil(backup.read_bytes()))
    refusal = run_in(lab.home, "restore", backup, "--replace")
    assert (refusal.returncode, cause in refusal.stderr) == (2, True), refusal.stderr
    assert (contents(lab.home), list(lab.home.glob("*re[ps]*-*"))) == (before, [])


def test_a_backup_overwrites_nothing_and_needs_a_store(lab, run_in, backup, tmp_path):
    assert "never overwritten" in run_in(lab.home, "backup", backup).stderr
    assert "does not exist" in run_in(lab.home, "backup", tmp_path / "no" / "file").stderr
    assert "There is no store" in run_in(tmp_path / "mistyped", "backup", tmp_path / "file").stderr
    assert not (tmp_path / "mistyped").exists()
