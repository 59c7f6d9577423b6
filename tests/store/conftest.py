import pytest

from tests.store.lab import Lab


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path / "home")
    yield made
    made.store.close()
