import pandas as pd
import pytest


@pytest.fixture(scope="session")
def from_r(reference):
    """The answers of R's survival package."""
    return pd.read_csv(reference / "survival.csv", index_col="metric")
