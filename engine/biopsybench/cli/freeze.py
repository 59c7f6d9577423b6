"""biopsybench freeze"""

from pathlib import Path
from typing import Annotated

import typer

from biopsybench.cli.options import (
    AssessmentAsInput,
    File,
    Seed,
    Sensitivity,
    Settings,
    StudyOptions,
    Workers,
    grouped,
    printable,
    say,
)
from biopsybench.cli.output import check_out_file, write_file
from biopsybench.cli.roles import Roles, load_dataset
from biopsybench.cli.training import exit_if_failed, plan_study, run_with_progress

Name = Annotated[str, typer.Option(metavar="NAME", help="The model, such as gp, logistic or cox.", show_default=False)]
Out = Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.", show_default=False)]
Folds = Annotated[int, typer.Option(metavar="N", help="Folds of the cross-validation that chooses the threshold.")]


@grouped
def command(
    file: File,
    *,
    model: Name,
    out: Out,
    settings: Settings = None,
    seed: Seed = 0,
    folds: Folds = 10,
    sensitivity: Sensitivity = None,
    assessment_as_input: AssessmentAsInput = False,
    workers: Workers = None,
    roles: Roles,
) -> None:
    """Fit one model on all cases, and save it with its preprocessing and a threshold from held-out scores."""
    from biopsybench.evaluation.rule import Rule
    from biopsybench.frozen.files import write_model
    from biopsybench.frozen.freezing import freeze
    from biopsybench.frozen.model import HOLDS_CASES

    rule = Rule(sensitivity)
    check_out_file(out, file)
    options = StudyOptions(folds=folds, seed=seed, settings=settings, assessment_as_input=assessment_as_input)
    study = plan_study([model], options)
    result = run_with_progress(load_dataset(file, roles), study, workers, None)
    exit_if_failed(result)
    frozen = freeze(result, study.main, rule.sensitivity)
    write_file(write_model(frozen), out)
    print(printable("\n".join(frozen.card.describe())))
    if frozen.holds_cases:
        say(f"Privacy: {HOLDS_CASES}")
    say(f"Wrote {out}.")
