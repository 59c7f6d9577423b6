"""biopsybench compare"""

from functools import partial

from biopsybench.cli.options import File, Models, Out, StudyOptions, grouped, listed
from biopsybench.cli.results import Judging
from biopsybench.cli.roles import Roles, load_dataset
from biopsybench.cli.training import run_and_write, write_comparison
from biopsybench.errors import InputError


@grouped
def command(
    file: File, out: Out, roles: Roles, study: StudyOptions, judging: Judging, models: Models = "gp,dgp,logistic"
) -> None:
    """Train models and compare them with the reader, on cases that they never saw."""
    dataset = load_dataset(file, roles)
    if dataset.outcome_kind == "censored":
        raise InputError("These data have a follow-up time, so the outcome is censored. Use `biopsybench prognosis`.")
    run_and_write(dataset, listed(models), study, out, partial(write_comparison, judging=judging), judging=judging)
