"""`biopsybench reproduce`: the papers' experiments, with our figures beside the published ones."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from biopsybench.cli.options import Cluster, Out, Seed, Workers, say
from biopsybench.prose import uncapital

if TYPE_CHECKING:
    from biopsybench.papers.experiment import Experiment, Reproduction


def command(
    out: Out,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="UCI's mammographic_masses.data. Without it, the bundled 830 cases."),
    ] = None,
    paper: Annotated[
        Literal["all", "ludwig", "xcyt", "lymph-nodes", "prognosis", "prognosis-rotterdam"],
        typer.Option(help="Which to run."),
    ] = "all",
    runs: Annotated[int, typer.Option(min=1, max=100, help="Runs of each approach. Ludwig made 30.")] = 30,
    folds: Annotated[int, typer.Option(min=2, max=50, help="Folds of cross-validation in a run.")] = 10,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Run the papers' experiments, and lay our figures beside the published ones."""
    import pandas as pd

    from biopsybench.cli.output import check_out, write_tables
    from biopsybench.cli.roles import Roles, load_dataset
    from biopsybench.cli.training import run_with_progress
    from biopsybench.errors import InputError
    from biopsybench.papers.catalogue import EXPERIMENTS
    from biopsybench.papers.ludwig import require_the_papers_file
    from biopsybench.studies.plan import SplitPlan
    from biopsybench.tables.examples import load_example

    if file and paper not in ("all", "ludwig"):
        raise InputError(f"A file is for Ludwig's experiment, and {paper} runs on bundled data. Leave the file out.")
    given = {"ludwig": require_the_papers_file(load_dataset(file, Roles()))} if file else {}
    check_out(out)
    plan, failed = SplitPlan(folds=folds, repeats=runs), False
    for experiment in EXPERIMENTS.values() if paper == "all" else [EXPERIMENTS[paper]]:
        dataset, results = given.get(experiment.name) or load_example(experiment.example), {}
        for variant, study in (planned := experiment.studies(dataset, plan, seed)).items():
            fits = len(study.models) * (runs * folds + 1)
            title = f"{experiment.title}, {uncapital(variant)}" if len(planned) > 1 else experiment.title
            say(f"{title}: {fits:,} fits on {len(dataset.cells):,} cases.")
            results[variant] = run_with_progress(dataset, study, workers, cluster)
        reproduction = experiment.reproduction(results)
        predictions = pd.concat([result.predictions.assign(variant=variant) for variant, result in results.items()])
        tables = {
            "figures": reproduction.table(),
            "claims": pd.DataFrame(reproduction.claims),
            "predictions": predictions,
        }
        write_tables({f"{experiment.name}-{name}.csv": table for name, table in tables.items()}, out)
        _print(experiment, reproduction)
        failed |= bool(reproduction.failures)
    if failed:
        raise typer.Exit(1)


def _print(experiment: "Experiment", reproduction: "Reproduction") -> None:
    print(f"\n{experiment.title}: {experiment.question}\n\n{reproduction.answer}\n{reproduction.method}")
    for measure, table in reproduction.side_by_side().items():
        print(f"\n{measure}, with 95% intervals\n{table.to_string(index=False)}")
    print("\nThe published claims")
    for claim in reproduction.claims:
        print(f"- {claim.published} {claim.verdict}. {claim.evidence}")
    print("\nWhat differs, and why", *reproduction.differences, sep="\n- ", flush=True)
    for failure in reproduction.failures:
        say(failure)
