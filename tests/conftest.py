import contextlib
import io
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


class Finished(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


@pytest.fixture(autouse=True, scope="session")
def _private_home(tmp_path_factory):
    """No test may touch what the person running the tests has stored."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOPSYBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of files that may not be redistributed."""
    folder = ROOT.parent / "shared"
    if not (folder / "data" / "outside").is_dir():
        pytest.skip("needs public data files that are not part of the repository")
    return folder


@pytest.fixture(scope="session")
def reference():
    return ROOT / "tests" / "reference"


@pytest.fixture(scope="session")
def mammographic():
    from biopsybench.tables.examples import load_example

    return load_example("mammographic")


@pytest.fixture(scope="session")
def run_cli():
    """Run the command line in this process, which spares each test the imports."""
    from biopsybench.cli import main

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(stopped.value.code or 0, out.getvalue(), err.getvalue())

    return run
