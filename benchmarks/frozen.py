"""Freezing, scoring and validating as the file grows, and one patient's answers. Times are CPU seconds."""

import time
from collections.abc import Callable
from typing import TypeVar

import pandas as pd

from biopsybench.frozen.files import write_model
from biopsybench.frozen.format import from_bytes
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.mapping import NewCases, read_inputs
from biopsybench.frozen.patient import drivers
from biopsybench.frozen.scoring import score_table
from biopsybench.frozen.validation import prepare, validate
from biopsybench.jobs.run import run_study
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from biopsybench.tables.examples import example_path
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

Made = TypeVar("Made")


def masses(rows: int, site: int) -> bytes:
    cases = pd.read_csv(example_path("mammographic")).sample(rows, replace=True, random_state=site)
    return cases.assign(patient=[f"P{site}x{number}" for number in range(rows)]).to_csv(index=False).encode()


def measure(rows: int) -> dict[str, float]:
    seconds: dict[str, float] = {}

    def timed(name: str, work: Callable[[], Made]) -> Made:
        started = time.process_time()
        made = work()
        seconds[name] = time.process_time() - started
        return made

    file = masses(rows, 2)
    home, away = (build_dataset(read_table(each, "masses.csv")) for each in (masses(rows, 1), file))
    result = run_study(home, Study(models=choose_models(["logistic"]), split=SplitPlan(folds=2)))
    written = timed("Freeze and write", lambda: write_model(freeze(result, "logistic")))
    model = timed("Load and check", lambda: from_bytes(written))
    timed(
        "Read and score a file",
        lambda: score_table(model, read_inputs(model.card, NewCases(read_table(file, "masses.csv"))).inputs),
    )
    timed("Validate, with overlap and shift", lambda: validate(model, prepare(model.card, away, earlier=[home])))
    timed("One patient's drivers", lambda: drivers(model, away.inputs[:1]))
    return seconds


if __name__ == "__main__":
    measure(500)
    table = {rows: measure(rows) for rows in (1000, 10_000, 100_000)}
    print("| Rows |", " | ".join(table[1000]), "|\n|" + "---|" * (len(table[1000]) + 1))
    for rows, seconds in table.items():
        print(f"| {rows:,} |", " | ".join(f"{each:.2f}" for each in seconds.values()), "|")
