"""biopsybench demonstration"""

from pathlib import Path
from typing import Annotated

import typer

from biopsybench.cli.options import Workers, printable, say
from biopsybench.cli.output import check_out
from biopsybench.cli.training import run_with_progress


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
    for label, reason in result.failures.items():
        say(f"{label} failed, so nothing is written: {reason}")
    if result.failures:
        raise typer.Exit(1)
    files = demonstration_files(result)
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    print(printable(result.comparison().headline().answer))
    say(f"Wrote {', '.join(files)} in {out}. Restart a running server to show them.")
