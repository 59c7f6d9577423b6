"""Run by test_faults.py, with a folder on a small disk of its own."""

import sys
from contextlib import suppress
from pathlib import Path

import pytest

from biopsybench.errors import InputError
from biopsybench.jobs.keeper import supervising
from biopsybench.jobs.run import run_study
from biopsybench.store.backups import back_up
from biopsybench.store.store import Store
from tests.jobs.waiting import eventually
from tests.store.lab import Lab, plan, small_result
from tests.studies.tables import signal


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def main(disk):
    lab, study = Lab(disk / "home"), plan(folds=10, repeats=5)
    earlier, running = lab.finished_study(), lab.first.submit_study(lab.dataset, study, "running")
    with supervising(lab.home, 1) as keeper:
        eventually(lambda: lab.first.progress(running).done)
        fill(disk / "filler")
        for attempt in (
            lambda: lab.first.add_dataset(signal(seed=1)),
            lambda: lab.first.set_draft("form", "x" * 20_000_000),
            lambda: lab.first.submit_task("upload", {}, b"zip"),
            lambda: back_up(lab.home, disk),
            lambda: Store(disk / "another home"),
        ):
            with pytest.raises(InputError, match="disk is full"):
                attempt()
        assert "disk, which is full" in lab.first.progress(running).waiting_for
        assert lab.first.result(earlier).predictions.equals(small_result().predictions)
        assert keeper.alive

        (disk / "filler").unlink()
        eventually(lambda: not lab.first.progress(running).active)
    assert lab.first.result(running).predictions.equals(run_study(signal(), study).predictions)
    with lab.store.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"

    lab.store.close()
    fill(disk / "filler")
    with pytest.raises(InputError, match="disk is full"):
        Store(lab.home)
    (disk / "filler").unlink()
    assert len(Store(lab.home).workspace(lab.first.person.id).studies(status="finished")) == 2
    assert sorted(path.name for path in disk.iterdir()) == ["another home", "home"]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
