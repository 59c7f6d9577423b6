import pytest

from biopsybench.reports.demonstration.making import shipped_result


@pytest.fixture(scope="session")
def demonstration():
    return shipped_result()
