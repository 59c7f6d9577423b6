"""biopsybench prognosis"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from biopsybench.cli.options import File, FollowUpModels, Out, StudyOptions, grouped, listed, printable, say
from biopsybench.cli.output import check_out, replace_results
from biopsybench.cli.results import print_formulas, print_metrics
from biopsybench.cli.roles import Roles, load_dataset
from biopsybench.cli.terminal import progress_bar
from biopsybench.cli.training import plan_study, run_and_write
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from biopsybench.reports.reading import Reading
    from biopsybench.studies.results import StudyResult


@grouped
def command(
    file: File,
    *,
    out: Out,
    models: FollowUpModels = "cox,survival_network,gp",
    horizon: Annotated[
        float | None,
        typer.Option(metavar="YEARS", help="How far ahead to judge. Default: 5, or less if follow-up is short."),
    ] = None,
    without_nodes: Annotated[
        bool, typer.Option("--without-nodes", help="Train each model a second time without the lymph-node count.")
    ] = False,
    study: StudyOptions,
    roles: Roles,
) -> None:
    """Train models of the time until recurrence or death, and compare them on patients that they never saw."""
    from dataclasses import replace

    from biopsybench.prognosis.comparison import check_horizon
    from biopsybench.prognosis.estimator import follow_up_of
    from biopsybench.prognosis.nodes import node_inputs
    from biopsybench.prognosis.years import YEARS
    from biopsybench.reports.reading import Reading

    check_out(out, file)
    dataset = load_dataset(file, roles)
    if dataset.outcome_kind != "censored":
        raise InputError(
            "No follow-up time was found. Name the columns with --time and --event, "
            "or use `biopsybench compare` for an outcome that is a plain yes or no."
        )
    follow_up = follow_up_of(dataset.target)
    if horizon is not None:
        check_horizon(horizon, min(follow_up.reach, YEARS[-1]))
    nodes = node_inputs(dataset) if without_nodes else []
    if without_nodes and not nodes:
        raise InputError("No input looks like a lymph-node count. Name it with --also-without COLUMN instead.")
    without = list(dict.fromkeys([*nodes, *listed(study.also_without)]))
    plan = plan_study(listed(models), replace(study, also_without=None)).also_without(without)
    run_and_write(dataset, plan, study, out, Reading(horizon=horizon), write_prognosis)


def write_prognosis(result: "StudyResult", out: Path, reading: "Reading") -> None:
    from biopsybench.prognosis import wording
    from biopsybench.prognosis.files import result_files
    from biopsybench.prognosis.groups import good_and_bad
    from biopsybench.studies.omissions import omissions

    comparison, horizon = result.prognosis(), reading.horizon
    if horizon and horizon > comparison.longest:
        say(f"Note: Too few held-out patients were followed for {horizon:g} years, so the usual horizon stands.")
    horizon = comparison.nearest_horizon(horizon)
    with progress_bar("Working out the intervals"):
        tables, headline = result_files(comparison, horizon), wording.headline(comparison, horizon)
    for note in [wording.endpoint_note(comparison.words), *wording.notes(comparison)]:
        say(f"Note: {note}")
    replace_results(tables, out)
    lines = [headline.answer, *headline.sentences]
    if horizon and comparison.main in comparison.curves:
        lines.append(wording.log_rank(good_and_bad(comparison, comparison.main, horizon)))
    lost = omissions(result)
    lines += [each.sentence for each in lost] + [each.caution for each in lost[:1] if each.caution]
    print(printable("\n".join([*lines, *headline.cautions])), end="\n\n")
    print_metrics(tables["metrics.csv"])
    for verdict in wording.verdicts(comparison, comparison.main):
        print(printable(verdict))
    print_formulas(result)
