"""Frozen on Rotterdam and validated on GBSG."""

import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored

from biopsybench.frozen.files import write_model
from biopsybench.frozen.format import from_bytes
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.validation import prepare, validate
from biopsybench.jobs.run import run_study
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.examples import example_path, load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

ENDPOINT = "recurrence or death"


def test_the_commands_give_rs_concordance(run_cli, from_r, tmp_path):
    for name in ("rotterdam", "gbsg"):
        cases = pd.read_csv(example_path(f"{name}_harmonised"))
        cases.assign(spread=np.log(cases["positive nodes"])).to_csv(tmp_path / f"{name}.csv", index=False)
    roles = ["--inputs", "age,tumour size,grade,spread,hormone therapy", "--categories", "tumour size"]
    done = run_cli("freeze", tmp_path / "rotterdam.csv", *roles, "--model", "cox", "--out", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    done = run_cli("predict", tmp_path / "model", tmp_path / "gbsg.csv", "--out", tmp_path / "scores.csv")
    assert done.returncode == 0, done.stderr
    scores = pd.read_csv(tmp_path / "scores.csv")["score"]
    found = concordance_index_censored(cases[ENDPOINT] == "yes", cases["days"], scores)[0]
    assert found == pytest.approx(from_r["value"]["c_index"], abs=2e-5)


def test_the_shipped_pair_validates_alike_in_days_and_in_months():
    study = Study(models=(ModelChoice(name="cox"),), split=SplitPlan(folds=2))
    model = from_bytes(write_model(freeze(run_study(load_example("rotterdam_harmonised"), study), "cox")))
    cases = pd.read_csv(example_path("gbsg_harmonised"))
    in_months = cases.assign(months=cases["days"] * 12 / 365.25).drop(columns="days").to_csv(index=False).encode()
    first, second = (
        validate(model, prepare(model.card, dataset)).prognosis()
        for dataset in (load_example("gbsg_harmonised"), build_dataset(read_table(in_months, "gbsg.csv")))
    )
    pd.testing.assert_frame_equal(first.metrics(5), second.metrics(5))
    assert (len(first.rows), first.horizons[-1]) == (686, 6)
    assert first.estimate("cox").value == pytest.approx(0.66, abs=0.02)
