"""What a command shows on standard error while it works."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

from biopsybench.cli.options import say

if TYPE_CHECKING:
    from biopsybench.tables.schema import Finding


class Advance(Protocol):
    def __call__(self, share: float, description: str | None = None, /) -> None: ...


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Advance]:
    """Yield a function that takes the share done, and perhaps a new description. Until then, the bar pulses."""
    if not sys.stderr.isatty():
        yield lambda share, description=None: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda share, description=None: bar.update(task, total=1, completed=share, description=description)


def say_findings(findings: Iterable["Finding"]) -> None:
    for finding in findings:
        say(f"{finding.level.capitalize()}: {finding.message}")
