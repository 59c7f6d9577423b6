"""A store with two colleagues and a little work in it."""

import subprocess
from functools import cache

from biopsybench.jobs.run import run_study
from biopsybench.store.store import Store
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from tests.studies.tables import signal


def plan(*models, settings=(), folds=2, repeats=1, seed=0):
    chosen = choose_models(models or ["logistic"], settings)
    return Study(models=chosen, split=SplitPlan(folds=folds, repeats=repeats), seed=seed)


@cache
def small_result():
    return run_study(signal(), plan())


class Lab:
    def __init__(self, home):
        self.home, self.store = home, Store(home)
        self.first, self.second = self.member("first"), self.member("second")
        self.dataset = self.first.add_dataset(signal())

    def member(self, name):
        return self.store.workspace(self.store.people.add_account(name, "hash").id)

    def finished_study(self, workspace=None, name="finished"):
        return (workspace or self.first).add_result(self.dataset, small_result(), name)

    def bytes_on_disk(self):
        """Read in another process, since closing a file here would drop this one's locks on it."""
        files = [path for path in self.home.rglob("*") if path.is_file()]
        return subprocess.run(["cat", *files], capture_output=True, check=True).stdout
