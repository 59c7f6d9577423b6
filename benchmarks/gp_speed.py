"""How fast GP is beside Operon, DEAP and gplearn, how it grows with the rows, and what a second core gives.

Times are processor seconds for a whole `fit`, except on two cores. Name sections to run only those.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks import gp_peers, synthetic
from biopsybench import DGPClassifier, GPClassifier
from biopsybench.tables.examples import load_example

FOLDS = 3
PROGRAMS = {
    "Operon": (gp_peers.operon, np.inf, 1),
    "biopsybench": (gp_peers.ours, np.inf, 3),
    "DEAP": (gp_peers.deap, 10, 1),
    "gplearn": (gp_peers.gplearn, 10, 1),
}
"""Each program's search, the most generations that it is given, and the seeds that are timed."""
FIRST_FIT = """
import time
from biopsybench import GPClassifier
started = time.process_time()
GPClassifier(generations=1).fit([[0], [1]], [0, 1])
print(time.process_time() - started)
"""
LARGE_FIT = """
import resource, sys, time
from benchmarks.gp_speed import GPClassifier, DGPClassifier, large
GPClassifier(generations=1).fit(*large(100))
model, cases = eval(sys.argv[1]), large(int(sys.argv[2]))
times = [time.process_time()]
model.set_params(random_state=0, n_jobs=1).fit(*cases, monitor=lambda progress: times.append(time.process_time()))
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
deaf = max(b - a for a, b in zip(times, times[1:]))
print(f"{time.process_time() - times[0]:.1f} s, {megabytes:.0f} MB, {deaf:.2f} s")
"""


def example(name):
    """Give every program the same numbers, with words as their codes."""
    dataset = load_example(name)
    return GPClassifier()._learn_encoding(dataset.inputs).codes(dataset.inputs), dataset.target


def large(rows, seed=0):
    X, y = synthetic.draw(synthetic.interaction, rows, seed)
    return np.column_stack([X, np.random.default_rng(seed + 100).lognormal(size=(rows, 10))]), y


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True).stdout


def auc(truth, scores):
    # Operon's log and division are unprotected, so it can leave a new case without a score.
    return roc_auc_score(truth, np.nan_to_num(scores, nan=np.nanmedian(scores)))


def problems(generations):
    """Return each table's cases, its generations, and unseen cases where more can be drawn."""
    return {
        "Mammographic, 830 × 4": (example("mammographic"), generations, None),
        "WDBC, 569 × 30": (example("wdbc"), generations, None),
        "Synthetic, 20,000 × 20": (large(20_000), generations // 4, large(20_000, seed=1)),
    }


def measure(program, cases, generations, unseen):
    """Return the generations run, the seconds per million programs, the mean size and the held-out AUC."""
    (X, y), (search, most, seeds) = cases, PROGRAMS[program]
    generations = min(generations, most)
    started = time.process_time()
    scorers, sizes = zip(*(search(X, y, generations, seed) for seed in range(seeds)), strict=True)
    # The first, random generation is computed too.
    rate = (time.process_time() - started) / (seeds * (generations + 1) * gp_peers.POPULATION) * 1e6
    if unseen:
        areas = [auc(unseen[1], score(unseen[0])) for score in scorers]
    else:
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y)
        areas = [auc(y[b], search(X[a], y[a], generations, 0)[0](X[b])) for a, b in folds]
    return generations, rate, np.mean(sizes), np.mean(areas)


def peers(options):
    print("| Data | Program | Generations | Seconds per million | Times Operon | Mean size | Held-out AUC |")
    print("|---" * 7 + "|")
    for title, problem in problems(options.generations).items():
        rates = {}
        for name in PROGRAMS:
            generations, rates[name], size, area = measure(name, *problem)
            ratio = rates["Operon"] / rates[name]
            print(f"| {title} | {name} | {generations:,} | {rates[name]:.3g} | {ratio:.3g} | {size:.1f} | {area:.3f} |")


def compiling(options):
    with tempfile.TemporaryDirectory() as cache:
        first, later = (float(python(FIRST_FIT, NUMBA_CACHE_DIR=cache)) for _ in range(2))
    print(
        f"| First fit after installing | First fit of a later process |\n|---|---|\n| {first:.1f} s | {later:.1f} s |"
    )


def growth(options):
    sizes = (2000, 20_000, 200_000)
    print("The time, the process's peak memory, and the longest stretch in which Cancel goes unheard.\n")
    print(f"| Model, 20 inputs | {' | '.join(f'{size:,} rows' for size in sizes)} |\n|---|---|---|---|")
    for model in ("GPClassifier()", "DGPClassifier.paper(generations=30, max_length=50)"):
        print(f"| `{model}` | {' | '.join(python(LARGE_FIT, model, size).strip() for size in sizes)} |")


def cores(options):
    print("| Model, on WDBC | One core (s) | Two cores (s) | Times as fast | Same result |\n|---|---|---|---|---|")
    X, y = example("wdbc")
    for title, model in [("DGP", DGPClassifier()), ("DGP, paper, 50 nodes", DGPClassifier.paper(max_length=50))]:
        seconds, formulas = {1: np.inf, 2: np.inf}, []
        for jobs in (1, 2) * 3:
            started = time.perf_counter()
            formulas.append(model.set_params(n_jobs=jobs, random_state=0).fit(X, y).members_)
            seconds[jobs] = min(seconds[jobs], time.perf_counter() - started)
        same = "yes" if all(each == formulas[0] for each in formulas) else "NO"
        print(f"| {title} | {seconds[1]:.2f} | {seconds[2]:.2f} | {seconds[1] / seconds[2]:.2f} | {same} |")


def main():
    sections = {section.__name__: section for section in (peers, compiling, growth, cores)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--generations", type=int, default=1000, help="a quarter as many on 20,000 rows")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    warnings.simplefilter("ignore")
    GPClassifier(generations=1).fit(*large(100))
    for name in options.sections or sections:
        sections[name](options)
        print()


if __name__ == "__main__":
    main()
