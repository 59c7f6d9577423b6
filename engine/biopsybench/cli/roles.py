"""The options that say what a file's columns mean, and the reading of the file with them."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from biopsybench.cli.options import Dates, Decimal, Sheet, listed
from biopsybench.cli.terminal import progress_bar, say_findings
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from biopsybench.tables.choices import Choices
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.table import Table


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@dataclasses.dataclass(frozen=True)
class Roles:
    outcome: Annotated[str | None, _option("COLUMN", "The outcome. A column is a name, or a position from 1.")] = None
    positive: Annotated[str | None, _option("VALUES", "The outcomes that mean malignant, or the event.")] = None
    negative: Annotated[str | None, _option("VALUES", "Those that mean benign. With both, others are left out.")] = None
    patient: Annotated[str | None, _option("COLUMN", "The patient's identifier, or none.")] = None
    lesion: Annotated[str | None, _option("A,B", "The columns that tell a patient's lesions apart, or none.")] = None
    assessment: Annotated[str | None, _option("COLUMN", "The BI-RADS or cytology category, or none.")] = None
    inputs: Annotated[str | None, _option("A,B", "Use exactly these inputs, even ones that would be left out.")] = None
    ignore: Annotated[str | None, _option("A,B", "Leave these columns out.")] = None
    categories: Annotated[str | None, _option("A,B", "Inputs whose numbers are codes for categories.")] = None
    date: Annotated[str | None, _option("COLUMN", "The date, for splitting by date.")] = None
    site: Annotated[str | None, _option("COLUMN", "The hospital, for splitting by site.")] = None
    time: Annotated[str | None, _option("COLUMN", "For prognosis: the time to the event or last check-up.")] = None
    event: Annotated[str | None, _option("COLUMN", "For prognosis: whether the event happened.")] = None
    time_unit: Annotated[
        Literal["days", "weeks", "months", "years"] | None, typer.Option(help="For prognosis: the unit of time.")
    ] = None
    sheet: Sheet = None
    decimal: Decimal = None
    dates: Dates = None
    selection: Annotated[
        Literal["biopsied", "all_assessed", "unknown"] | None, typer.Option(help="How the cases were chosen.")
    ] = None

    def choices(self, table: "Table") -> "Choices":
        from biopsybench.tables.choices import Choices

        given = dataclasses.asdict(self)
        del given["sheet"]
        given |= {name: listed(given[name]) for name in ("positive", "negative", "lesion")}
        given["inputs"] = None if self.inputs is None else listed(self.inputs)
        given["roles"] = dict.fromkeys(listed(given.pop("ignore")), "ignored")
        given["kinds"] = {table.column(each): "nominal" for each in listed(given.pop("categories"))}
        return Choices(**given)


def load_table(file: Path, roles: Roles) -> "Table":
    from biopsybench.tables.reading import read_table

    with progress_bar("Reading the file") as advance:
        return read_table(file, sheet=roles.sheet, on_progress=advance)


def load_dataset(
    file: "Path | Table", roles: Roles, *, quiet: bool = False, trains: bool = True, **overrides: Any
) -> "Dataset":
    """Read a file and write its findings to standard error. `overrides` are fields of `Choices`."""
    from biopsybench.tables.interpret import build_dataset

    table = load_table(file, roles) if isinstance(file, Path) else file
    try:
        with progress_bar("Checking the columns") as advance:
            dataset = build_dataset(table, roles.choices(table).but(**overrides), trains=trains, on_progress=advance)
    except InputError as error:
        if len(table.sheets) < 2 or roles.sheet:
            raise
        hint = f"Only the sheet '{table.sheet}' was read: --sheet NAME reads another, and --sheet '*' joins them."
        raise InputError(f"{error} {hint}") from None
    if not quiet:
        say_findings(dataset.schema.findings)
    return dataset
