import numpy as np
import pytest

from biopsybench.jobs.run import run_study
from biopsybench.papers import street
from biopsybench.studies.plan import SplitPlan
from biopsybench.studies.results import collect
from biopsybench.tables.examples import load_example


def run(experiment):
    dataset = load_example(experiment.example)
    return run_study(dataset, experiment.studies(dataset, SplitPlan(folds=2), 0)[street.OURS])


def test_the_mean_error_follows_from_the_predictions_and_a_failure_is_not_a_verdict():
    result = run(street.WISCONSIN)
    found = street.WISCONSIN.reproduction({street.OURS: result})
    cases = result.predictions.query("model == 'recurrence_surface'")
    late = -12 * cases["score"] - cases["time"]
    error = found.table().iloc[-1]
    assert error["value"] == pytest.approx(np.where(cases["event"], late, -late).clip(0).mean())
    assert error["lower"] < error["value"] < error["upper"]
    assert found.side_by_side()["Mean error, months"][street.OURS][0].startswith(f"{error['value']:.1f} (")

    units = [
        each if each.unit.model == "cox" else each.model_copy(update={"failure": "It broke."}) for each in result.units
    ]
    found = street.WISCONSIN.reproduction({street.OURS: collect(result.dataset, result.study, units)})
    assert {claim.verdict for claim in found.claims} == {"Not tested", "Not measured"}


def test_rotterdam_contradicts_the_claim_about_the_nodes():
    found = street.ROTTERDAM.reproduction({street.OURS: run(street.ROTTERDAM)})
    assert [claim.verdict for claim in found.claims[:2]] == ["Contradicted", "Confirmed"]
