"""The prognosis models on Rotterdam, concordance beside scikit-survival's, and a study of the survey's size."""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from threadpoolctl import threadpool_limits

from benchmarks.statistics_speed import best_of
from biopsybench.jobs.run import run_study
from biopsybench.prognosis.cox import CoxModel
from biopsybench.prognosis.metrics import concordance
from biopsybench.prognosis.nodes import node_inputs
from biopsybench.prognosis.survival import FollowUp
from biopsybench.studies.plan import Study, choose_models
from biopsybench.tables.dataset import CENSORED
from biopsybench.tables.examples import load_example


def registry(cases: int) -> pd.DataFrame:
    """Return made-up patients with five inputs and follow-up in months, like the survey's SEER extract."""
    rng = np.random.default_rng(0)
    inputs = {
        "grade": rng.integers(1, 4, cases),
        "tumour size": rng.lognormal(3, 0.5, cases).round(),
        "extent": rng.integers(1, 5, cases),
        "positive nodes": rng.negative_binomial(0.5, 0.2, cases),
        "nodes examined": rng.integers(5, 40, cases),
    }
    risk = 0.4 * inputs["grade"] + 0.015 * inputs["tumour size"] + 0.5 * np.log1p(inputs["positive nodes"])
    event, check_up = rng.exponential(800 * np.exp(-risk)), rng.uniform(6, 180, cases)
    return pd.DataFrame(
        {**inputs, "months": np.ceil(np.minimum(event, check_up)), "recurrence": (event < check_up) * 1}
    )


def accuracy() -> None:
    dataset, names = load_example("rotterdam"), ["cox", "survival_network", "gp", "recurrence_surface"]
    comparison = run_study(dataset, Study(models=choose_models(names)).also_without(node_inputs(dataset))).prognosis()
    print("| Rotterdam, ten folds | Concordance | Less Cox's | Without the node count | Brier score, five years |")
    print("|---|---|---|---|---|")
    for name, twin in zip(names, comparison.models[len(names) :], strict=True):
        gap = comparison.difference(name, "cox")[0].text("+.3f") if name != "cox" else ""
        whole, without, brier = (comparison.estimate(*each).text() for each in ([name], [twin], [name, "brier", 5]))
        print(f"| {name} | {whole} | {gap} | {without} | {brier} |")


def beside_scikit_survival(cases: int) -> None:
    table = registry(cases)
    X, y = table.iloc[:, :5], np.array(list(zip(table["recurrence"], table["months"] / 12, strict=True)), CENSORED)
    scores = CoxModel().fit(X, y).predict(X)
    jobs = {
        "Concordance": (
            lambda: concordance(FollowUp(y["time"], y["event"]), scores),
            partial(concordance_index_censored, y["event"], y["time"], scores),
        ),
        "Cox fit": (partial(CoxModel().fit, X, y), partial(CoxPHSurvivalAnalysis(ties="efron").fit, X, y)),
    }
    for job, (ours, theirs) in jobs.items():
        mine, peer = best_of(3, ours), best_of(1, theirs)
        print(f"| {job} | {cases:,} | {mine:.4f} | {peer:.3f} | {peer / mine:.0f} |")


def whole_command(cases: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        registry(cases).to_csv(file := Path(folder, "registry.csv"), index=False)
        options = ["--time", "months", "--event", "recurrence", "--models", "cox,survival_network", "--workers", "2"]
        started = time.perf_counter()
        command = [sys.executable, "-m", "biopsybench", "prognosis", str(file), *options, "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        print(f"| {cases:,} | {time.perf_counter() - started:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[3800, 38_000])
    parser.add_argument("--speed-only", action="store_true")
    options = parser.parse_args()
    if not options.speed_only:
        accuracy()
    print("\n| Job | Cases | Ours, processor s | scikit-survival | Times as fast |\n|---|---|---|---|---|")
    with threadpool_limits(1):
        for cases in options.cases:
            beside_scikit_survival(cases)
    print("\n| Cases | Ten folds of Cox and the network, file to results on two workers, s |\n|---|---|")
    for cases in options.cases:
        whole_command(cases)


if __name__ == "__main__":
    main()
