"""Real faults on a real server: `pytest -m slow -s tests/jobs/test_faults.py`."""

import random
import shutil
import subprocess
import sys
import time
from collections import Counter

import pytest

from biopsybench.jobs.run import run_study
from tests.browser.driving import running_server
from tests.jobs.waiting import descendants, eventually, is_gone
from tests.store.lab import plan

pytestmark = pytest.mark.slow
LIGHT = ["gp.generations=10", "dgp.generations=10", "forest.trees=20"]


class Workload:
    """Keeps a study of each of two people unfinished, so that every kill interrupts something."""

    def __init__(self, lab, dataset):
        self.people = {workspace: workspace.add_dataset(dataset) for workspace in (lab.first, lab.second)}
        self.studies = []

    def top_up(self):
        for workspace, dataset in self.people.items():
            if not workspace.count_studies(status=("queued", "running")):
                study = plan("gp", "dgp", "logistic", "forest", settings=LIGHT, folds=5, seed=len(self.studies))
                self.studies.append((workspace, workspace.submit_study(dataset, study, "study"), study))
        time.sleep(0.05)

    def progress(self):
        return [workspace.progress(id) for workspace, id, _ in self.studies]

    def wait_for_a_unit(self):
        before = sum(each.done for each in self.progress())
        eventually(lambda: sum(each.done for each in self.progress()) > before, self.top_up)


def test_thirty_kills_lose_nothing_and_orphan_nobody(lab, mammographic):
    rng, workload, kills, seen = random.Random(0), Workload(lab, mammographic), Counter(), set()

    run_study(mammographic, plan("gp", "dgp", "forest", settings=LIGHT))  # Or the kills would hit the compiler.

    def kill(role, server):
        # One kill in three comes while processes are still starting.
        if rng.random() < 2 / 3:
            workload.wait_for_a_unit()
        eventually(lambda: descendants("worker", server.pid), workload.top_up)
        time.sleep(rng.uniform(0, 0.5))
        workers = eventually(lambda: descendants("worker", server.pid), workload.top_up)
        (supervisor,) = descendants("supervisor", server.pid)
        seen.update([supervisor, *workers])
        victim = {"worker": rng.choice(workers), "supervisor": supervisor, "server": server}[role]
        victim.kill()
        kills[role] += 1
        doomed = {"worker": [victim], "supervisor": [victim, *workers], "server": [victim, supervisor, *workers]}[role]
        eventually(lambda: all(is_gone(each.pid) for each in doomed))

    for _ in range(10):
        with running_server(lab.home, "--workers", "2") as server:
            for role in [*rng.sample(["worker", "supervisor"], 2), "server"]:
                kill(role, server.process)
            server.process.wait()
    with running_server(lab.home, "--workers", "2") as server:
        eventually(lambda: not any(each.active for each in workload.progress()))
        seen.update(descendants("worker", server.process.pid) + descendants("supervisor", server.process.pid))
    eventually(lambda: all(is_gone(each.pid) for each in seen))

    for workspace, id, study in workload.studies:
        result = workspace.result(id)
        assert result.failures == {}
        assert result.predictions.equals(run_study(mammographic, study).predictions)
    with lab.store.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    assert kills == {"worker": 10, "supervisor": 10, "server": 10}
    units = sum(each.total for each in workload.progress())
    print(f"\n{kills.total()} kills; {len(workload.studies)} studies of {units} units in all; {len(seen)} processes")


def test_a_disk_that_really_fills_up(tmp_path):
    def on_a_small_disk(*command):
        script = 'mount -t tmpfs -o size=48m tmpfs "$0" && exec "$@"'
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
        return subprocess.run([*private, *command], capture_output=True, text=True)

    if not shutil.which("unshare") or on_a_small_disk("true").returncode:
        pytest.skip("needs a private mount namespace, for a small disk")
    finished = on_a_small_disk(sys.executable, "-m", "tests.jobs.full_disk", tmp_path)
    assert finished.returncode == 0, finished.stderr
