"""biopsybench demonstration"""

from pathlib import Path
from typing import Annotated

import typer

from biopsybench.cli.options import Workers, printable, say
from biopsybench.cli.output import check_out, write_files
from biopsybench.cli.training import exit_if_failed, run_with_progress


def command(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: the folder that the home page reads.")
    ] = None,
    workers: Workers = None,
) -> None:
    """Run the study that the home page shows, and write its files again."""
    from biopsybench.reports.demonstration.making import STUDY, demonstration_files
    from biopsybench.reports.demonstration.story import EXAMPLE, FOLDER
    from biopsybench.tables.examples import load_example

    check_out(out := out or FOLDER)
    say(f"Training {', '.join(choice.label for choice in STUDY.models)} by {STUDY.split.describe()}.")
    result = run_with_progress(load_example(EXAMPLE), STUDY, workers, None)
    exit_if_failed(result)
    write_files(files := demonstration_files(result), out)
    print(printable(result.comparison().headline().answer))
    say(f"Wrote {', '.join(files)} in {out}. Restart a running server to show them.")
