"""The learned networks on held-out cases, and scoring beside one pgmpy query a case: python -m benchmarks.belief"""

import time
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import typer
from pgmpy.factors.discrete import TabularCPD

from biopsybench.belief.bif import DIAGNOSIS, identifiers, to_pgmpy
from biopsybench.belief.files import shipped_network
from biopsybench.belief.network import Network
from biopsybench.belief.reading import read_many
from biopsybench.belief.spreadsheet import read_series
from biopsybench.evaluation.intervals import proportion
from biopsybench.tables.examples import example_path
from biopsybench.tables.reading import read_table

# pgmpy's inference imports a module that pgmpy itself has deprecated.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from pgmpy.inference import VariableElimination


def random_cases(network: Network, count: int, unsure: float, seed: int = 0) -> list[dict[str, Any]]:
    """Answer every clue, with likelihoods at the rate `unsure` and otherwise with one outcome."""
    rng = np.random.default_rng(seed)

    def answer(outcomes: tuple[str, ...]) -> Any:
        if rng.random() < unsure:
            return rng.integers(1, 101, len(outcomes)).tolist()
        return outcomes[rng.integers(len(outcomes))]

    return [{clue.name: answer(clue.outcomes) for clue in network.clues} for _ in range(count)]


def pgmpy_beliefs(network: Network, cases: list[dict[str, Any]]) -> np.ndarray:
    model = to_pgmpy(network)
    nodes = dict(zip(network.by_name, identifiers(network.by_name, [DIAGNOSIS]), strict=True))
    states = {clue.name: dict(zip(clue.outcomes, identifiers(clue.outcomes), strict=True)) for clue in network.clues}
    shared = VariableElimination(model)
    beliefs = []
    for case in cases:
        certain, virtual = {}, []
        for name, answer in case.items():
            if isinstance(answer, str):
                certain[nodes[name]] = states[name][answer]
            else:
                column = np.divide(answer, max(answer))[:, None]
                names = {nodes[name]: list(states[name].values())}
                virtual.append(TabularCPD(nodes[name], len(answer), column, state_names=names))
        # Virtual evidence changes the engine, so only certain evidence can reuse one.
        engine = VariableElimination(model) if virtual else shared
        beliefs.append(engine.query([DIAGNOSIS], certain, virtual or None, show_progress=False).values[1])
    return np.array(beliefs)


def cpu_seconds(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def held_out(name: str, example: str) -> str:
    """Return a table row on a shipped network's own cases, which a series reads in folds that never saw them."""
    series = read_series(read_table(example_path(example)), shipped_network(name))
    assert series.relearned
    bands = [
        f"{band}: {cancers.sum()} of {len(cancers)}, {proportion('', cancers.sum(), len(cancers)).text('.1%')}"
        for band, cancers in series.results["biopsy"].eq("malignant").groupby(series.results["band"], observed=True)
    ]
    slope = series.estimate("calibration_slope").text(".2f")
    return f"| {series.network.name} | {series.estimate('auc').text()} | {slope} | {'; '.join(bands)} |"


def main(
    cases: Annotated[int, typer.Option(help="Cases with one outcome a clue.")] = 10_000,
    unsure_cases: Annotated[int, typer.Option(help="Cases with likelihoods for three clues in ten.")] = 500,
) -> None:
    print("| Network | Held-out AUC | Calibration slope | Cancers in each band that it used |\n|---|---|---|---|")
    print(held_out("wisconsin", "wisconsin_graded"), held_out("birads", "mammographic"), "", sep="\n")
    network = shipped_network()
    print("| Evidence | Cases | biopsybench (ms) | pgmpy (ms) | Times faster | Largest difference |")
    print("|---|---:|---:|---:|---:|---:|")
    for title, count, unsure in [("One outcome a clue", cases, 0.0), ("30% of clues unsure", unsure_cases, 0.3)]:
        given = random_cases(network, count, unsure)
        runs = sorted((cpu_seconds(read_many, network, given) for _ in range(5)), key=lambda run: run[0])
        ours, scores = runs[2]
        theirs, expected = cpu_seconds(pgmpy_beliefs, network, given)
        gap = abs(scores.malignant - expected).max()
        print(f"| {title} | {count:,} | {1000 * ours:,.1f} | {1000 * theirs:,.0f} | {theirs / ours:,.0f} | {gap:.0e} |")
    given = random_cases(network, cases, 0.0) * 10
    print(f"| One outcome a clue | {len(given):,} | {1000 * cpu_seconds(read_many, network, given)[0]:,.1f} | | | |")


if __name__ == "__main__":
    typer.run(main)
