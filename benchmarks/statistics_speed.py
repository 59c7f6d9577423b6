"""The statistics beside R's pROC, and how soon the estimates follow a control on Compare.

Needs Rscript and pROC (Debian's r-cran-proc). Both sides are timed in processor seconds on one core, from scores in
memory to the finished interval, and the best of several runs counts.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.coverage import SCHEMA, sample
from biopsybench import evaluate
from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.rule import Rule

R_PROGRAM = """
suppressMessages(library(pROC)); options(pROCProgress = list(name = "none")); set.seed(1)
given <- commandArgs(TRUE); n <- as.integer(given[2])
numbers <- readBin(given[1], "double", 2 * n); truth <- as.integer(numbers[1:n]); score <- numbers[-(1:n)]
curve <- function(...) roc(truth, score, levels = 0:1, direction = "<", quiet = TRUE, ...)
bootstrap <- function(r) ci.auc(r, method = "bootstrap", boot.n = 2000)
high <- function() curve(partial.auc = c(1, 0.9), partial.auc.focus = "se")
run <- function() if (given[3] == "auc") ci.auc(curve(), method = "delong") else bootstrap(high()) / 0.1
seconds <- replicate(2, sum(system.time(limits <<- run())[1:2]))
cat(min(seconds), limits[1], limits[3])
"""


def best_of(runs: int, work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(runs):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def beside_proc(job: str, metric: str, size: int, bootstrap: int) -> str:
    lesions = sample(np.random.default_rng(0), size, 1)
    truth, scores = lesions["truth"].to_numpy(), lesions["a"].to_numpy()
    with tempfile.TemporaryDirectory() as folder:
        np.r_[truth, scores].tofile(numbers := Path(folder, "numbers"))
        command = ["Rscript", "-e", R_PROGRAM, str(numbers), str(size), metric]
        theirs, *their_limits = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())

    def ours() -> pd.Series:
        return evaluate(truth, {"a": scores}, bootstrap=bootstrap).metrics.set_index("metric").loc[metric]

    found, seconds = ours(), best_of(5, ours)
    limits = f"{found['lower']:.4f} to {found['upper']:.4f} | {their_limits[0]:.4f} to {their_limits[1]:.4f}"
    return f"| {job} | {size:,} | {seconds:.3f} s | {theirs:.2f} s | {theirs / seconds:.1f} | {limits} |"


def large_study(size: int, models: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng(0)
    cases = sample(rng, size, 1)
    cases.loc[rng.random(size) < 0.02, ["assessment", "incomplete"]] = [None, True]
    lines = {"row": cases.index, "repeat": 1, "fold": rng.integers(1, 11, size)}
    scores = (expit(cases.filter(like="x").sum(axis=1) * 0.7 + rng.normal(0, 0.5, size)) for _ in range(models))
    parts = [pd.DataFrame({**lines, "model": f"model {at}", "score": each}) for at, each in enumerate(scores)]
    return pd.concat(parts, ignore_index=True), cases


def redraw(made: Comparison, groups: pd.Series, intervals: bool = False, **moved: object) -> None:
    """Ask for every table that any control steers. The page asks only for those of the section that is open."""
    rule = Rule(moved.get("sensitivity"), moved.get("threshold"))
    region, target = (moved.get("region", 0.9), 1.0), moved.get("sensitivity", 0.95)
    made.headline(rule, intervals=intervals)
    made.decisions(rule, intervals=intervals)
    made.metrics(region, target, intervals=intervals, assessed=True)
    made.pairs(region, target, intervals=intervals)
    made.birads(rule, intervals=intervals)
    made.against_reader(rule, moved.get("margin", 0.05), intervals=intervals)
    made.second_look(rule, None, moved.get("margin", 0.05), intervals=intervals)
    made.reclassification(rule, intervals=intervals)
    made.at_prevalence(moved.get("prevalence", 0.05), rule, intervals=intervals)
    made.subgroups(groups, rule, intervals=intervals)
    made.roc()
    made.cases(rule, cell="fn")


def controls(size: int, models: int, with_intervals: bool) -> dict[str, float]:
    predictions, cases = large_study(size, models)
    fresh = iter(np.linspace(0.8, 0.97, 100))
    anew = partial(Comparison, predictions, cases, SCHEMA)
    seconds = {
        "From nothing: the answer": best_of(3, lambda: anew().headline(intervals=False)),
        "From nothing: every table": best_of(3, lambda: redraw(anew(), cases["x0"])),
    }
    made = Comparison(predictions, cases, SCHEMA)
    redraw(made, cases["x0"])
    for control in ("sensitivity", "threshold", "region", "prevalence", "margin"):
        seconds[control.capitalize()] = best_of(3, lambda at=control: redraw(made, cases["x0"], **{at: next(fresh)}))
    columns = iter(["x1", "x2", "x3"])
    seconds["Subgroup column"] = best_of(3, lambda: redraw(made, cases[next(columns)]))
    if with_intervals:
        seconds["The headline's intervals"] = best_of(1, made.headline)
        seconds["Every other interval"] = best_of(1, lambda: redraw(made, cases["x0"], intervals=True))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["proc", "controls"])
    parser.add_argument("--intervals", action="store_true", help="also time the intervals that follow a control")
    arguments = parser.parse_args()
    threadpool_limits(1)
    if arguments.only != "controls":
        print("| Job | Cases | biopsybench | pROC | Times faster | Our interval | pROC's |\n" + "|---" * 7 + "|")
        for size in (1000, 10_000):
            print(beside_proc("Partial AUC, 2,000 draws", "partial_auc_90", size, 2000))
        print(beside_proc("DeLong", "auc", 1_000_000, 0), end="\n\n")
    if arguments.only != "proc":
        controls(1000, 2, True)
        small, large = (controls(size, 10, arguments.intervals) for size in (10_000, 100_000))
        print("| Ten models | 10,000 cases | 100,000 cases |\n|---|---|---|")
        for name in large:
            print(f"| {name} | {1000 * small[name]:,.0f} ms | {1000 * large[name]:,.0f} ms |")


if __name__ == "__main__":
    main()
