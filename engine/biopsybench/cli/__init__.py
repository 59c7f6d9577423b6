"""The command line. Each command is a module, which imports the engine only when it runs."""

import sys
from importlib import import_module

import typer

from biopsybench.errors import InputError

COMMANDS = [
    *("serve", "inspect", "compare", "score", "belief", "prognosis", "regions"),
    *("freeze", "predict", "rerun", "reproduce", "demonstration", "users", "backup", "restore"),
]


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Would this classifier spare women a breast biopsy without missing cancers?",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # Rich's tracebacks print local variables, and those hold patient data.
        pretty_exceptions_enable=False,
    )
    for name in COMMANDS:
        module = import_module(f"biopsybench.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def main(arguments: list[str] | None = None) -> None:
    try:
        build_app()(args=arguments, prog_name="biopsybench")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _refuse(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")


def _refuse(message: str) -> None:
    from biopsybench.cli.options import say

    say(f"Error: {message}")
    sys.exit(2)
