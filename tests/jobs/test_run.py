import pytest

from biopsybench.jobs import run
from biopsybench.studies.results import collect
from biopsybench.studies.units import expand, run_unit
from tests.jobs.waiting import ENDLESS, descendants, eventually
from tests.store.lab import plan
from tests.studies.tables import signal


def one_by_one(dataset, study):
    return collect(dataset, study, [run_unit(dataset, study, unit) for unit in expand(dataset, study)])


def test_one_worker_is_this_process_and_progress_reaches_the_end():
    seen = []
    result = run.run_study(signal(), plan(), 1, on_progress=lambda at: seen.append((at, descendants("worker"))))
    assert result.predictions.equals(one_by_one(signal(), plan()).predictions)
    assert (seen[-1][0].fraction, seen[-1][0].status) == (1, "finished")
    assert not any(workers for _, workers in seen)


def test_workers_that_join_change_nothing(mammographic, monkeypatch):
    study = plan("gp", "dgp", "boosting", settings=["gp.generations=5", "dgp.generations=5"], folds=3)
    helped, run_there = [], run.LocalPool.run
    monkeypatch.setattr(run.LocalPool, "run", lambda *given: helped.append(1) or run_there(*given))
    start = run._HereFirst.recruit

    def recruit_and_wait(executor, job):
        start(executor, job)
        eventually(lambda: executor.capacity() == 2)

    monkeypatch.setattr(run._HereFirst, "recruit", recruit_and_wait)
    monkeypatch.setattr(run, "_worth_help", lambda progress, elapsed: True)
    result = run.run_study(mammographic, study, workers=2)
    assert helped
    assert result.failures == {}
    assert result.predictions.equals(one_by_one(mammographic, study).predictions)
    eventually(lambda: not descendants("worker"))


def test_an_interruption_leaves_nothing_running(monkeypatch):
    def interrupt(progress):
        if descendants("worker"):
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "_worth_help", lambda progress, elapsed: True)
    with pytest.raises(KeyboardInterrupt):
        run.run_study(signal(), ENDLESS, workers=2, on_progress=interrupt)
    eventually(lambda: not descendants("worker"))
