"""The baselines: C4.5 and K* beside Weka (Debian's `weka`), and every model's growth with the number of cases.

Times are processor seconds to train on 90% of the cases and score the rest.
"""

import os
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from biopsybench.models.registry import model_entry
from biopsybench.tables.examples import load_example
from tests.reference.weka import SCHEMES, weka, write_arff

MODELS = ["logistic", "forest", "boosting", "svm", "c45", "ann", "cbr", "msmt", "entropy_network"]
PAIRWISE = ["svm", "cbr"]


def cases(count):
    """Draw mammographic masses, each with its age moved by up to half a year so that few are alike."""
    dataset, rng = load_example("mammographic"), np.random.default_rng(0)
    rows = rng.integers(len(dataset.target), size=count)
    inputs = dataset.inputs.iloc[rows].reset_index(drop=True)
    inputs["age"] += rng.uniform(-0.5, 0.5, count).round(2)
    trained = count * 9 // 10
    return inputs[:trained], dataset.target[rows][:trained], inputs[trained:]


def our_seconds(name, inputs, outcome, test):
    started = time.process_time()
    model_entry(name).build({}).fit(inputs, outcome).predict_proba(test)
    return time.process_time() - started


def weka_seconds(scheme, inputs, outcome, test):
    """Leave out what Weka takes to start and to read the files, which is the time of its do-nothing model."""
    with tempfile.TemporaryDirectory() as folder:
        train_file, test_file = Path(folder, "train.arff"), Path(folder, "test.arff")
        write_arff(train_file, inputs, outcome)
        write_arff(test_file, test, 0)

        def run(each):
            started = sum(os.times()[2:4])
            weka(each, "-t", train_file, "-T", test_file, "-p", 0)
            return sum(os.times()[2:4]) - started

        return run(scheme) - run("rules.ZeroR")


def main():
    for name in MODELS:
        our_seconds(name, *cases(200))
    print("| Model | Cases | Ours (s) | Weka (s) | Times as fast |\n|---|---|---|---|---|")
    for name, scheme, sizes in (
        ("c45", "j48_unpruned_laplace", (1000, 10_000, 100_000)),
        ("cbr", "kstar", (1000, 3000)),
    ):
        for size in sizes:
            ours, theirs = our_seconds(name, *cases(size)), weka_seconds(SCHEMES[scheme], *cases(size))
            print(f"| {name} | {size:,} | {ours:.3f} | {theirs:.2f} | {theirs / ours:.1f} |", flush=True)
    print("\n| Model | 1,000 cases (s) | 10,000 (s) | 100,000 (s) | Arrays at 10,000 (MB) |\n|---|---|---|---|---|")
    for name in MODELS:
        times = [f"{our_seconds(name, *cases(size)):.2f}" for size in (1000, 10_000)]
        times.append("refused" if name in PAIRWISE else f"{our_seconds(name, *cases(100_000)):.2f}")
        data = cases(10_000)
        tracemalloc.start()
        our_seconds(name, *data)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"| {name} | {' | '.join(times)} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
