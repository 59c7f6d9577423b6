"""The built wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.conftest import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"]))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_every_file_of_the_package_the_pages_and_the_data(installed):
    places = {"engine/biopsybench": "biopsybench", "pages": "biopsybench/_app/pages", "data": "biopsybench/_app/data"}
    absent = [
        str(file.relative_to(ROOT))
        for source, target in places.items()
        for file in (ROOT / source).rglob("*.*")
        if "__pycache__" not in file.parts and not (installed / target / file.relative_to(ROOT / source)).exists()
    ]
    assert absent == []
    assert (installed / "biopsybench/_app/.streamlit/config.toml").exists()


def test_it_runs_from_there(installed, tmp_path):
    script = (
        "from biopsybench.paths import APP_ROOT; print(APP_ROOT)\n"
        "from biopsybench.cli import main; main(['inspect', str(APP_ROOT / 'data/examples/mammographic.csv')])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        env={**os.environ, "PYTHONPATH": str(installed)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(installed))
    assert "830" in done.stdout
