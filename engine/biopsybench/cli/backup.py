from pathlib import Path
from typing import Annotated

import typer

from biopsybench.cli.options import printable, say


def command(
    target: Annotated[
        Path, typer.Argument(metavar="FILE", help="A new file, or a folder in which it is named by the time.")
    ],
) -> None:
    """Copy everything that is stored into one file. The server may keep running."""
    from biopsybench import paths
    from biopsybench.store.backups import back_up

    written = back_up(paths.home(), target)
    print(printable(str(written)))
    say(f"Backed up {written.stat().st_size / 1e6:,.1f} MB. It holds everybody's data, so keep it private.")
