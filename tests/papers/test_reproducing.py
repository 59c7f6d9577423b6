"""The experiments at a small size: the figures must be those of the predictions, and the verdicts must follow them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from biopsybench.jobs.run import run_study
from biopsybench.models.gp import DGP, GP
from biopsybench.papers import ludwig
from biopsybench.papers.catalogue import EXPERIMENTS
from biopsybench.paths import DATA
from biopsybench.studies.plan import SplitPlan
from biopsybench.studies.results import collect
from biopsybench.tables.examples import load_example


@pytest.fixture(scope="module", autouse=True)
def _few_generations():
    with pytest.MonkeyPatch.context() as patch:
        for entry in (GP, DGP):
            patch.setitem(entry.presets, "paper", {**entry.presets["paper"], "generations": 2, "population_size": 120})
        yield


def run(name, folds):
    experiment = EXPERIMENTS[name]
    dataset = load_example(experiment.example)
    planned = experiment.studies(dataset, SplitPlan(folds=folds), 0)
    return {variant: run_study(dataset, study) for variant, study in planned.items()}


@pytest.fixture(scope="module")
def masses():
    return run("ludwig", folds=2)


def altered(results, change):
    """Return Ludwig's reproduction, with fields of each unit replaced by those that `change` gives."""
    return ludwig.EXPERIMENT.reproduction(
        {
            variant: collect(each.dataset, each.study, [unit.model_copy(update=change(unit)) for unit in each.units])
            for variant, each in results.items()
        }
    )


def test_ludwigs_five_approaches_run_both_ways_and_say_which_cases(masses):
    reproduction = ludwig.EXPERIMENT.reproduction(masses)
    aucs = reproduction.table().query("measure == 'AUC'").set_index(["variant", "model"])
    assert len(aucs) == 10
    for (variant, model), row in aucs.iterrows():
        cases = masses[variant].predictions.set_index("model").loc[model]
        assert row["value"] == pytest.approx(roc_auc_score(cases["truth"], cases["score"]))
    assert aucs.loc[ludwig.WITHOUT, "published"].dropna().to_dict() == {"gp": 0.859, "c45": 0.838, "cbr": 0.857}
    assert [result.fitted("cbr").n_features_in_ for result in masses.values()] == [4, 5]
    assert "The paper had 961 cases. These are the 830" in reproduction.differences[0]
    assert reproduction.claims[-1].verdict == "Contradicted"


@pytest.mark.parametrize(("sign", "verdict"), [(1, "Confirmed"), (-1, "Contradicted")])
def test_the_verdict_follows_the_scores(masses, mammographic, sign, verdict):
    def knowing(unit):
        if unit.unit.model not in ludwig.EVOLVED or not unit.rows:
            return {}
        truth = mammographic.cases["truth"][unit.rows].to_numpy()
        return {"columns": {"score": (sign * (3 * truth + np.sin(unit.rows))).tolist()}}

    reproduction = altered(masses, knowing)
    assert reproduction.claims[0].verdict == verdict
    assert f"is {verdict.lower()} here." in reproduction.answer
    assert reproduction.claims[1].verdict == "Not confirmed"


def test_a_failed_approach_is_shown_as_failed(masses):
    reproduction = altered(masses, lambda unit: {"failure": "It broke."} if unit.unit.model == "gp" else {})
    assert reproduction.failures == ["gp failed: It broke."]
    assert reproduction.side_by_side()["AUC"].iloc[0].tolist() == ["GP", "0.859", "failed", "failed"]
    assert reproduction.claims[0].verdict == "Not tested"


def test_xcyt_reaches_the_accuracy_of_an_independent_run():
    figures = EXPERIMENTS["xcyt"].reproduction(run("xcyt", folds=5)).table().query("measure == 'Accuracy'")
    assert figures["value"].tolist() == pytest.approx([0.972, 0.968], abs=0.01)


def test_the_command_writes_figures_that_follow_from_its_predictions(run_cli, tmp_path):
    done = run_cli("reproduce", "--paper", "lymph-nodes", "--runs", 2, "--folds", 2, "--workers", 1, "--out", tmp_path)
    assert done.returncode == 0
    assert "Sensitivity is 83.3%. Lower here." in done.stdout
    figures = pd.read_csv(tmp_path / "lymph-nodes-figures.csv", index_col=["model", "measure"])["value"]
    cases = pd.read_csv(tmp_path / "lymph-nodes-predictions.csv").query("model == 'entropy_network'")
    flagged = (cases["score"] >= cases["truth"].mean()).groupby(cases["truth"]).mean()
    assert figures["entropy_network"][["Specificity", "Sensitivity"]].tolist() == pytest.approx(
        [1 - flagged[0], flagged[1]]
    )
    assert figures["logistic", "AUC"] == pytest.approx(0.675, abs=0.01)


def test_the_command_uses_the_uci_file(run_cli, shared, tmp_path):
    file = shared / "data/outside/mammographic/mammographic_masses.data"
    done = run_cli("reproduce", file, "--paper", "ludwig", "--runs", 1, "--folds", 2, "--workers", 1, "--out", tmp_path)
    assert done.returncode == 0
    assert "on 961 cases" in done.stdout
    assert set(pd.read_csv(tmp_path / "ludwig-figures.csv")["n"]) == {961}


def test_the_command_refuses_another_file_before_training(run_cli, tmp_path):
    done = run_cli("reproduce", DATA / "examples" / "wdbc.csv", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "not the paper's file" in done.stderr
    assert not (tmp_path / "out").exists()
