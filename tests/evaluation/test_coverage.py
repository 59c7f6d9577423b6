import pytest

from benchmarks.coverage import SCENARIOS, coverage


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, each in SCENARIOS.items() if not each.cross_validated])
def test_every_interval_on_fixed_scores_covers_the_truth(name):
    found = coverage(SCENARIOS[name], samples=2000)
    assert len(found) > 50
    assert found[found < 0.93].to_dict() == {}
    assert found[["auc", "Difference in auc"]].max() <= 0.97
