import os
import subprocess
import sys

import pytest

FIT = """
from biopsybench import GPClassifier
from biopsybench.evolution.kernel.generations import advance
reports = []
GPClassifier(generations=1).fit([[0], [1]], [0, 1], monitor=reports.append)
print(len(advance.stats.cache_misses), any(report.waiting_for for report in reports))
"""


READ_ONLY = """
import os, numba
os.access = lambda *_: False
from biopsybench.prognosis.pairs import _sweep
print(_sweep.stats.cache_path)
"""


@pytest.mark.slow
def test_a_read_only_installation_caches_in_its_home_whatever_was_imported_first(tmp_path):
    environment = os.environ | {"BIOPSYBENCH_HOME": str(tmp_path)}
    environment.pop("NUMBA_CACHE_DIR", None)
    assert subprocess.check_output([sys.executable, "-c", READ_ONLY], env=environment, text=True).startswith(
        str(tmp_path / "compiled")
    )


@pytest.mark.slow
def test_workers_that_start_together_compile_once_and_say_so(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    workers = [subprocess.Popen([sys.executable, "-c", FIT], env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    loaded, compiled = sorted(worker.communicate()[0].split() for worker in workers)
    assert loaded[0] == b"0"
    assert compiled == [b"1", b"True"]
