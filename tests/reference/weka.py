"""Writes weka.csv: the probabilities that Weka 3.6.14 (Debian's `weka`) gives, to its three decimals.

Run from the repository root: python -m tests.reference.weka
"""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from biopsybench.tables.examples import load_example

SCHEMES = {
    "j48": "trees.J48",
    "j48_unpruned_laplace": "trees.J48 -U -A",
    "j48_hard_pruned": "trees.J48 -C 0.05 -M 5 -A",
    "kstar": "lazy.KStar",
}
TABLES = ["mammographic", "mammographic_with_gaps", "wisconsin_graded", "wdbc"]


def split(name):
    """Return training inputs and outcomes, and test inputs: every fifth case."""
    dataset = load_example(name.removesuffix("_with_gaps"))
    inputs, test = dataset.inputs, np.arange(len(dataset.target)) % 5 == 0
    if name.endswith("_with_gaps"):
        inputs = inputs.mask(np.arange(inputs.size).reshape(inputs.shape) % 11 == 0)
    if name == "wdbc":
        # Weka's search for K*'s scale has a fixed lower bound, which areas in the thousands run into.
        inputs = (inputs / inputs.std()).round(4)
    return inputs[~test], dataset.target[~test], inputs[test]


def write_arff(path, inputs, outcome):
    lines, columns = ["@relation cases"], []
    for place, (_, values) in enumerate(inputs.items()):
        kind = "numeric"
        if isinstance(values.dtype, pd.CategoricalDtype):
            if not values.cat.ordered:
                kind = "{" + ",".join(map(str, range(len(values.cat.categories)))) + "}"
            values = values.cat.codes.astype("Int64").mask(values.isna())
        lines.append(f"@attribute x{place} {kind}")
        columns.append(values)
    rows = pd.concat(columns, axis=1).assign(outcome=outcome).to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*lines, "@attribute outcome {0,1}", "@data", rows]))


def weka(scheme, *options):
    name, *settings = scheme.split()
    command = ["java", "-cp", "/usr/share/java/weka.jar", f"weka.classifiers.{name}", *settings, *map(str, options)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main():
    parts = []
    with tempfile.TemporaryDirectory() as folder:
        train_file, test_file = Path(folder, "train.arff"), Path(folder, "test.arff")
        for table in TABLES:
            inputs, outcome, test = split(table)
            write_arff(train_file, inputs, outcome)
            write_arff(test_file, test, 0)
            part = {"table": table}
            for column, scheme in SCHEMES.items():
                printed = weka(scheme, "-t", train_file, "-T", test_file, "-p", 0, "-distribution")
                part[column] = re.findall(r",\*?([\d.]+)", printed)
            parts.append(pd.DataFrame(part))
    pd.concat(parts).to_csv(Path(__file__).with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main()
