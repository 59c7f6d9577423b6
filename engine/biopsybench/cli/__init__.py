"""The command line. Each command is a module, which imports the engine only when it runs."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from biopsybench.cli.options import say
from biopsybench.errors import InputError

COMMANDS = [
    *("serve", "inspect", "compare", "score", "belief", "prognosis", "regions"),
    *("freeze", "predict", "rerun", "reproduce", "demonstration", "users", "backup", "restore"),
]


def _print_version(asked: bool) -> None:
    if asked:
        from biopsybench.software import software

        print(*(f"{name} {version}" for name, version in software().items()), sep="\n")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the versions that results depend on.")
    ] = False,
) -> None:
    """Would this classifier spare women a breast biopsy without missing cancers?

    Start with `biopsybench serve`. `biopsybench COMMAND --help` lists a command's options.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_top,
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
            # The list of commands would otherwise cut each sentence short.
            app.command(name, short_help=module.command.__doc__.partition("\n")[0])(module.command)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Collecting garbage among the libraries' objects, during imports and at exit, took a quarter of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        build_app()(args=arguments, prog_name="biopsybench")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _refuse(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")


def _refuse(message: str) -> None:
    say(f"Error: {message}")
    sys.exit(2)
