"""biopsybench compare"""

from biopsybench.cli.options import File, Models, Out, StudyOptions, grouped, listed
from biopsybench.cli.output import check_out
from biopsybench.cli.results import Judging, require_binary
from biopsybench.cli.roles import Roles, load_dataset
from biopsybench.cli.training import plan_study, run_and_write


@grouped
def command(
    file: File, *, out: Out, models: Models = "gp,dgp,logistic", study: StudyOptions, judging: Judging, roles: Roles
) -> None:
    """Train models and compare them with the reader, on cases that they never saw."""
    check_out(out, file)
    reading, plan = judging.reading(), plan_study(listed(models), study)
    run_and_write(require_binary(load_dataset(file, roles)), plan, study, out, reading)
