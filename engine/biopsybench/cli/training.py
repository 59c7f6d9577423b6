"""What the commands that train have in common: from options to a study, its progress, and its failures."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from biopsybench.cli.options import StudyOptions, listed, say
from biopsybench.cli.report import write_report
from biopsybench.cli.results import write_results
from biopsybench.cli.terminal import progress_bar
from biopsybench.errors import InputError
from biopsybench.prose import listing

if TYPE_CHECKING:
    from biopsybench.reports.reading import Reading
    from biopsybench.store.progress import JobProgress
    from biopsybench.studies.plan import Study
    from biopsybench.studies.results import StudyResult
    from biopsybench.tables.dataset import Dataset


def plan_study(names: Sequence[str], options: StudyOptions) -> "Study":
    from pydantic import ValidationError

    from biopsybench.studies.plan import SplitPlan, Study, choose_models

    try:
        split = SplitPlan(
            kind=options.split,
            folds=options.folds,
            repeats=options.repeats,
            test_share=options.test_share,
            test_from=options.test_from.date() if options.test_from else None,
        )
    except ValidationError as invalid:
        error = invalid.errors()[0]
        option = str(error["loc"][0]).replace("_", "-")
        raise InputError(f"--{option} cannot be {error['input']}. {error['msg']}.") from None
    if options.folds != StudyOptions.folds and options.split != "folds":
        raise InputError(f"--folds belongs to cross-validation. Leave it out, or leave out --split {options.split}.")
    if options.test_from and options.split != "date":
        raise InputError("--test-from belongs to the split by date. Add --split date.")
    if options.test_share != StudyOptions.test_share and options.split != "holdout":
        raise InputError("--test-share belongs to the hold-out. Add --split holdout.")
    models = choose_models([name.lower() for name in names], options.settings or (), options.tune)
    study = Study(models=models, split=split, seed=options.seed, assessment_as_input=options.assessment_as_input)
    return study.also_without(listed(options.also_without))


def run_with_progress(dataset: "Dataset", study: "Study", workers: int | None, cluster: str | None) -> "StudyResult":
    announced = set()
    with progress_bar("Starting the workers") as advance:
        from biopsybench.jobs.run import run_study

        def on_progress(progress: "JobProgress") -> None:
            advance(progress.fraction, f"Training: {progress.done} of {progress.total} fits")
            if progress.waiting_for and progress.waiting_for not in announced:
                announced.add(progress.waiting_for)
                say(f"Waiting for {progress.waiting_for}.")

        return run_study(dataset, study, workers, cluster, on_progress)


def run_and_write(
    dataset: "Dataset",
    study: "Study",
    options: StudyOptions,
    out: Path,
    reading: "Reading",
    write: Callable[["StudyResult", Path, "Reading"], None] = write_results,
) -> None:
    """Train, and write the results of the models that finished. Exit with status 1 if any failed."""
    from biopsybench.models.registry import model_entry
    from biopsybench.studies.units import expand

    fits = len(expand(dataset, study))
    for choice in study.models:
        entry = model_entry(choice.name, dataset.outcome_kind)
        if cost := entry.cost(dataset, entry.resolve(choice.settings)):
            say(cost)
    say(f"Training {listing((each.label for each in study.models), 20)} by {study.split.describe()}: {fits:,} fits.")
    result = run_with_progress(dataset, study, options.workers, options.cluster)
    if result.labels:
        write(result, out, reading)
    if options.report:
        write_report(result, out, reading)
    if result.labels and study.main in result.failures:
        say(f"The main model failed, so the summary is of {result.labels[0]}, which was not named beforehand.")
    exit_if_failed(result)


def exit_if_failed(result: "StudyResult") -> None:
    for label, reason in result.failures.items():
        say(f"{label} failed: {reason}")
    if result.failures:
        raise typer.Exit(1)
