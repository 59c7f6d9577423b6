from pathlib import Path
from typing import Annotated

import typer

from biopsybench.cli.options import say


def command(
    backup: Annotated[Path, typer.Argument(metavar="FILE", help="What `biopsybench backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Set aside the store that is there now.")] = False,
) -> None:
    """Bring back everything in a backup. Stop the server first."""
    from biopsybench import paths
    from biopsybench.store.backups import restore

    kept = restore(backup, paths.home(), replace)
    say(f"Restored into {paths.home()}. Unfinished studies continue when the server starts.")
    if kept:
        say(f"The store that was there is now in {kept}. Delete that folder once you are sure.")
