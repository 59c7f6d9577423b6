import os

import pytest

from biopsybench.paths import APP_ROOT
from tests.store.conftest import lab  # noqa: F401


@pytest.fixture(autouse=True, scope="module")
def _workers_can_import_the_tests():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(APP_ROOT), prepend=os.pathsep)
        yield
