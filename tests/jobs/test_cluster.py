import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from distributed import Client
from pandas.testing import assert_frame_equal

from biopsybench.errors import InputError
from biopsybench.jobs.cluster import Cluster, check_address
from biopsybench.jobs.dispatcher import Dispatcher
from biopsybench.jobs.job import Job
from biopsybench.jobs.run import run_study
from biopsybench.jobs.work import Allowance
from biopsybench.store.progress import StoredUnit
from tests.browser.driving import free_port
from tests.jobs import antics
from tests.jobs.dask_cluster import dask_cluster
from tests.jobs.test_pool import add, finish
from tests.jobs.waiting import descendants, eventually, is_gone
from tests.store.lab import plan


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("tcp://cluster.invalid:8786", "needs TLS"),
        ("cluster.invalid:8786", "needs TLS"),
        ("tls://cluster.invalid:8786", "needs certificates"),
        ("ws://127.0.0.1:8786", "not a Dask scheduler's address"),
        ("localhost", "not a Dask scheduler's address"),
        ("localhost:port", "not a Dask scheduler's address"),
    ],
)
def test_an_address_is_checked_before_anything_is_sent(address, cause):
    with pytest.raises(InputError, match=cause):
        check_address(address)


def test_loopback_needs_no_tls():
    assert [check_address(each) for each in ("localhost:1", "tcp://[::1]:1")] == ["tcp://localhost:1", "tcp://[::1]:1"]


def test_a_scheduler_that_does_not_answer_is_explained(mammographic, monkeypatch):
    monkeypatch.setattr("biopsybench.jobs.cluster._CONNECT_SECONDS", 0.2)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        run_study(mammographic, plan(), cluster=f"127.0.0.1:{free_port()}")


def test_dask_writes_nothing_to_the_log():
    # In a process of its own, because Dask adds no handlers where it finds pytest's.
    script = """
import logging
from biopsybench.jobs.cluster import _silence_dask
_silence_dask()
for name in ("distributed.client", "distributed.core", "tornado.application"):
    logging.getLogger(name).error("a task's arguments")
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")


class TestOnTwoWorkers:
    @pytest.fixture(scope="class")
    @staticmethod
    def cluster(tmp_path_factory):
        with dask_cluster(tmp_path_factory.mktemp("dask")) as running:
            yield running

    @pytest.fixture
    def dispatcher(self, cluster):
        with closing(Dispatcher(Cluster(cluster.address, must_connect=True))) as made:
            yield made

    def test_progress_arrives_and_cancel_stops_the_unit(self, dispatcher):
        add(dispatcher, "hang")
        (flight,) = eventually(lambda: dispatcher.jobs["job"].flights, dispatcher.step)
        ((_, (pid,)),) = eventually(lambda: flight.report.curve, dispatcher.step)
        dispatcher.drop("job")
        eventually(lambda: is_gone(pid))

    def test_the_limits_hold(self, dispatcher):
        dispatcher.allowance = Allowance(memory_mb=200)
        add(dispatcher, "hoard", "calm")
        runaway, calm = finish(dispatcher)
        assert ("more memory than the limit" in runaway.failure, calm.failure) == (True, None)

    def test_a_task_stays_on_the_machine_that_has_its_upload(self, dispatcher):
        dispatcher.jobs["job"] = Job("job", "first", antics.program, [StoredUnit(0, {"task": "images"}, None)])
        pid, *_ = finish(dispatcher)[0].result
        assert psutil.Process(pid).ppid() == os.getpid()

    def test_a_worker_with_other_versions_is_not_trusted(self, dispatcher, monkeypatch):
        monkeypatch.setattr("biopsybench.jobs.cluster.versions", lambda: "numpy 99")
        add(dispatcher, "calm")
        assert "Install numpy 99 there" in finish(dispatcher)[0].failure

    def test_a_study_outlives_a_worker_and_matches_a_local_run(self, cluster, mammographic, monkeypatch):
        study = plan("gp", "logistic", settings=["gp.generations=5"], folds=10)
        sent, scatter = [], Client.scatter
        monkeypatch.setattr(
            Client, "scatter", lambda *args, **how: sent.extend(how["workers"]) or scatter(*args, **how)
        )
        killed = []

        def lose_a_worker(progress):
            if 4 <= progress.done < progress.total and not killed:
                killed.extend(descendants("worker", cluster.workers[0].pid))
                cluster.workers[0].kill()

        result = run_study(mammographic, study, cluster=cluster.address, on_progress=lose_a_worker)
        assert result.failures == {}
        assert_frame_equal(result.predictions, run_study(mammographic, study, workers=1).predictions, check_exact=True)
        assert (len(sent), len(set(sent)), len(killed)) == (2, 2, 1)
        eventually(lambda: is_gone(killed[0].pid))


@pytest.mark.slow
def test_a_job_waits_for_a_scheduler_to_come_back(tmp_path):
    with dask_cluster(tmp_path, workers=1) as cluster, closing(Dispatcher(Cluster(cluster.address))) as dispatcher:
        add(dispatcher, *["calm"] * 50)
        eventually(lambda: dispatcher.progress()["job"].done, dispatcher.step)
        cluster.scheduler.kill()
        eventually(lambda: "does not answer" in dispatcher.progress()["job"].waiting_for, dispatcher.step)
        cluster.start_scheduler()
        eventually(lambda: "worker to join" in dispatcher.progress()["job"].waiting_for, dispatcher.step)
        cluster.start_worker()
        assert {each.failure for each in finish(dispatcher)} == {None}
