"""biopsybench rerun"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from biopsybench.cli.options import Cluster, Report, Sheet, Workers, printable, say
from biopsybench.cli.output import check_out
from biopsybench.cli.prognosis import write_prognosis
from biopsybench.cli.report import write_report
from biopsybench.cli.results import write_results
from biopsybench.cli.roles import Roles, load_table
from biopsybench.cli.training import exit_if_failed, run_with_progress
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from biopsybench.reports.bundle import Bundle, Cases
    from biopsybench.tables.dataset import Dataset


def command(
    bundle_file: Annotated[Path, typer.Argument(metavar="BUNDLE", help="From the Report page, or from --report.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="The study's data, unless the bundle holds them.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the result files here.")] = None,
    report: Report = False,
    sheet: Sheet = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Run an exported study again, and check that it gives the same numbers."""
    from biopsybench.reports.bundle import Bundle
    from biopsybench.software import environment

    if out:
        check_out(out, *filter(None, [bundle_file, file]))
    elif report:
        raise InputError("--report needs a folder to write in. Add --out DIR.")
    bundle = Bundle.read(bundle_file)
    dataset, cases = _data(bundle, file, sheet)
    say(f"The data match the recorded hash. Rerunning '{bundle.name}': {bundle.study.split.describe()}.")
    if bundle.study.split.trains:
        result = run_with_progress(dataset, bundle.study, workers, cluster)
    else:
        result = bundle.untrained_result(dataset, cases)
    if out and result.labels:
        (write_prognosis if dataset.outcome_kind == "censored" else write_results)(result, out, bundle.reading)
    if out and report:
        write_report(result, out, bundle.reading, bundle.name)
    differences = bundle.differences(result)
    if differences:
        now = environment()
        changes = [
            f"{name} {old} is now {now.get(name)}" for name, old in bundle.environment.items() if now.get(name) != old
        ]
        cause = (
            f"Since the export, {'; '.join(changes)}." if changes else "The versions and the processor are the same."
        )
        print(printable("\n".join(["The rerun gives other numbers.", *differences, cause])))
    else:
        print(f"The rerun gives the same numbers: all {len(bundle.numbers):,} estimates, with their intervals.")
    exit_if_failed(result)
    if differences:
        raise typer.Exit(1)


def _data(bundle: "Bundle", file: Path | None, sheet: str | None) -> tuple["Dataset", "Cases | None"]:
    from biopsybench.reports.bundle import Bundle

    is_bundle = file is not None and file.suffix == ".json"
    if file and not is_bundle and bundle.table_suffices:
        return bundle.data.rebuild(load_table(file, Roles(sheet=sheet))), None
    cases = Bundle.read(file).cases if file and is_bundle else bundle.cases
    if cases is None:
        wanted = "the file" if bundle.table_suffices else "this study's bundle exported with its patients' rows"
        why = "" if bundle.table_suffices else ", and its measurements or scores do not come from one table"
        raise InputError(f"This bundle holds no patient rows{why}. Give {wanted} as FILE: {bundle.data}.")
    if (dataset := cases.dataset()).hash != bundle.data.hash:
        raise InputError(f"These are not the study's cases. Give those with the recorded hash: {bundle.data}.")
    return dataset, cases
