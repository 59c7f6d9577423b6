"""From the store's queue to a stored result."""

import pickle
from contextlib import closing

import pytest

from biopsybench.errors import InputError
from biopsybench.jobs.keeper import supervising
from biopsybench.jobs.run import run_study
from biopsybench.jobs.supervisor import Supervisor
from biopsybench.store import database
from biopsybench.store.limits import Limits
from tests.jobs.waiting import ENDLESS, descendants, eventually, is_gone
from tests.store.lab import plan, small_result
from tests.studies.tables import signal


class InThisProcess:
    """An executor that spares these tests a worker's imports, and lists the units that it ran."""

    spare, waiting_for = 0, ""

    def __init__(self):
        self.ran = []

    def capacity(self):
        return 1

    def run(self, work, watch):
        self.ran.append(work.unit)
        return pickle.loads(work.program())()(work.unit, watch)

    def release(self, job): ...

    def close(self): ...


@pytest.fixture
def executor():
    return InThisProcess()


@pytest.fixture
def supervisor(lab, executor):
    with closing(Supervisor(lab.store, executor)) as made:
        yield made


def finish(supervisor, workspace, id):
    eventually(lambda: not workspace.progress(id).active, supervisor.step)


def test_a_new_supervisor_runs_only_what_is_left(lab, executor):
    study = plan(folds=5)
    id = lab.first.submit_study(lab.dataset, study, "s")
    with closing(Supervisor(lab.store, InThisProcess())) as earlier:
        done = eventually(lambda: lab.first.progress(id).done, earlier.step)
    finish(Supervisor(lab.store, executor), lab.first, id)
    assert len(executor.ran) == 6 - done
    assert lab.first.result(id).predictions.equals(run_study(signal(), study).predictions)


def test_a_failed_model_is_failed_with_its_reason_and_the_others_finish(lab, supervisor, executor):
    id = lab.first.submit_study(lab.dataset, plan("dgp", "logistic", settings=["dgp.population_size=4"]), "s")
    finish(supervisor, lab.first, id)
    result = lab.first.result(id)
    assert "need a population of at least" in result.failures["dgp"]
    assert result.predictions.equals(small_result().predictions)
    assert [unit["model"] for unit in executor.ran].count("dgp") == 1


def test_a_running_study_shows_a_curve_for_each_island_and_a_waiting_one_its_place(lab, supervisor):
    running, *waiting = (lab.first.submit_study(lab.dataset, each, "s") for each in (ENDLESS, plan(), plan()))
    eventually(lambda: lab.first.progress(running).curves and lab.first.progress(running).seconds_left, supervisor.step)
    (curve,) = lab.first.progress(running).curves
    assert (curve.model, {len(each) for each in curve.fitness}) == ("dgp", {4})
    assert [lab.first.progress(id).place for id in (running, *waiting)] == [None, 1, 2]

    lab.first.cancel(running)
    lab.first.delete(waiting[0])
    finish(supervisor, lab.first, waiting[1])
    assert [each.status for each in lab.first.studies()] == ["finished", "cancelled"]


def test_a_study_waits_out_a_full_disk_and_says_so(lab, supervisor, executor, monkeypatch):
    id = lab.first.submit_study(lab.dataset, plan(), "s")
    supervisor.step()
    with monkeypatch.context() as full:
        full.setattr(database, "RESERVE_BYTES", 10**18)
        for _ in range(3):
            supervisor.step()
        assert "disk, which is full" in lab.first.progress(id).waiting_for
    finish(supervisor, lab.first, id)
    assert lab.first.result(id).predictions.equals(small_result().predictions)
    assert len(executor.ran) == 3


@pytest.mark.parametrize("room", [True, False])
def test_a_task_yields_a_dataset_or_a_reason_and_its_upload_is_erased(lab, supervisor, monkeypatch, room):
    made = signal(rows=50_000 if not room else 30)
    given = []
    monkeypatch.setattr(
        "biopsybench.imaging.extraction.run_task",
        lambda payload, blob, report: given.append((payload, blob.read_bytes())) or made,
    )
    lab.store.set_limits(Limits(storage_mb=1))
    lab.second.save_record("note", "big", {}, blob=bytes(500_000))
    finish(supervisor, lab.second, lab.second.submit_task("upload", {"a": 1}, b"UPLOAD-MARK"))
    (task,) = lab.second.tasks()
    assert given == [({"a": 1}, b"UPLOAD-MARK")]
    assert b"UPLOAD-MARK" not in lab.bytes_on_disk()
    if room:
        assert lab.second.dataset(task.dataset_id).hash == made.hash
    else:
        assert (task.status, "of your 1 MB" in task.failure, lab.second.datasets()) == ("failed", True, [])


def test_an_unfinished_study_has_no_result(lab):
    with pytest.raises(InputError, match="because it is queued"):
        lab.first.result(lab.first.submit_study(lab.dataset, plan(), "s"))


def test_of_two_servers_one_works_and_a_killed_supervisor_takes_its_workers_along(lab):
    study = plan(folds=10, repeats=3)
    id = lab.first.submit_study(lab.dataset, study, "s")
    with supervising(lab.home, 1), supervising(lab.home, 1):
        eventually(lambda: lab.first.progress(id).done)
        (worker,) = descendants("worker")
        assert len(descendants("supervisor")) == 2
        worker.parent().kill()
        eventually(lambda: is_gone(worker.pid))
        eventually(lambda: not lab.first.progress(id).active)
        last = descendants("supervisor") + descendants("worker")
    eventually(lambda: all(is_gone(each.pid) for each in last))
    assert lab.first.result(id).predictions.equals(run_study(signal(), study).predictions)
