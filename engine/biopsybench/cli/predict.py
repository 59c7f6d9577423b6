"""biopsybench predict"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from biopsybench.cli.options import Dates, Decimal, File, Sheet, say
from biopsybench.cli.output import check_out_file, write_file
from biopsybench.cli.roles import Roles, load_table
from biopsybench.cli.terminal import say_findings
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from biopsybench.frozen.card import Card
    from biopsybench.frozen.mapping import InputMap
    from biopsybench.tables.table import Table


def _repeatable(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{text} Repeatable.")


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `freeze`.", show_default=False)],
    file: File,
    out: Annotated[Path, typer.Option(metavar="SCORES.csv", help="The file to write.", show_default=False)],
    column: Annotated[list[str] | None, _repeatable("INPUT=COLUMN", "The file's column for an input, or none.")] = None,
    level: Annotated[list[str] | None, _repeatable("INPUT:VALUE=LEVEL", "The model's level for a value.")] = None,
    times: Annotated[list[str] | None, _repeatable("INPUT=FACTOR", "Multiply into the model's unit.")] = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Score every row of a file with a frozen model, matching columns by name."""
    from biopsybench.frozen.files import read_model

    check_out_file(out, model, file)
    # Before the slow imports, which then run beside the model's trial.
    frozen = read_model(model)

    from biopsybench.frozen.mapping import NewCases, read_inputs
    from biopsybench.frozen.scoring import score_table
    from biopsybench.prose import counted
    from biopsybench.tables.choices import Choices
    from biopsybench.tables.export import to_csv

    table = load_table(file, Roles(sheet=sheet))
    given = _input_map(frozen.card, table, column or (), level or (), times or ())
    inputs, findings = read_inputs(frozen.card, NewCases(table, choices=Choices(decimal=decimal, dates=dates)), given)
    say_findings([*table.findings, *findings])
    write_file(to_csv(score_table(frozen, inputs)), out)
    say(f"Wrote the scores of {counted(len(inputs), 'row')} in {out}.")


def _input_map(
    card: "Card", table: "Table", columns: Sequence[str], levels: Sequence[str], factors: Sequence[str]
) -> "InputMap":
    from biopsybench.frozen.mapping import InputMap
    from biopsybench.prose import quoted

    inputs = {column.name: column for column in card.columns}

    def split(option: str, mark: str) -> tuple[str, str]:
        # An input's own name may hold the mark.
        for name in sorted(inputs, key=len, reverse=True):
            if option.lower().startswith(name.lower() + mark):
                return name, option[len(name) + 1 :].strip()
        raise InputError(f"'{option}' must start with an input and '{mark}'. The inputs are {quoted(inputs, 40)}.")

    recoded: dict[str, dict[str, str]] = {}
    for name, text in (split(option, ":") for option in levels):
        value, _, level = (part.strip() for part in text.partition("="))
        if level not in inputs[name].levels:
            known = f"Its levels are {quoted(inputs[name].levels, 40)}" if inputs[name].levels else "It is a number"
            raise InputError(f"'{name}' has no level '{level}'. {known}.")
        recoded.setdefault(name, {})[value] = level
    multiplied = {}
    for name, text in (split(option, "=") for option in factors):
        if inputs[name].kind != "number":
            raise InputError(f"'{name}' is not a number, so it cannot be multiplied. Recode it with --level.")
        try:
            multiplied[name] = float(text)
        except ValueError:
            raise InputError(f"'{text}' is not a factor. Write a number, as in --times '{name}=10'.") from None
    named = dict(split(option, "=") for option in columns)
    sources = {name: None if source == "none" else table.column(source) for name, source in named.items()}
    return InputMap(sources, recoded, multiplied)
