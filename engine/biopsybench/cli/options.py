"""Options that several commands share, each written once."""

import dataclasses
import functools
import inspect
import re
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from biopsybench.models.registry import model_names


def _models(names: list[str]) -> Any:
    return typer.Option(metavar="A,B", help=f"The first is the main one. From: {', '.join(names)}.")


File = Annotated[Path, typer.Argument(metavar="FILE", help="A table with a row per case.", show_default=False)]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the result files.", show_default=False)]
Models = Annotated[str, _models(model_names("binary"))]
FollowUpModels = Annotated[str, _models(model_names("censored"))]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="A workbook's sheet, or '*' to join them. Default: the fullest.")
]
Decimal = Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark, if in doubt.")]
Dates = Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="The order in dates, if in doubt.")]
Sensitivity = Annotated[
    float | None,
    typer.Option(metavar="SHARE", help="The threshold's target. Default: the reader's own, or 0.98 without one."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="MODEL.NAME=VALUE", help="A model's setting, or gp.preset=paper. Repeatable."),
]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, help="Worker processes. Default: one a core.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Train on this Dask scheduler.")]
Report = Annotated[
    bool, typer.Option("--report", help="Also write a printable report, its figures, and a bundle to rerun.")
]
AssessmentAsInput = Annotated[
    bool, typer.Option("--assessment-as-input", help="Let the models see the reader's assessment.")
]


@dataclasses.dataclass(frozen=True)
class StudyOptions:
    split: Annotated[Literal["folds", "holdout", "date", "site"], typer.Option(help="How cases are held out.")] = (
        "folds"
    )
    folds: Annotated[int, typer.Option(metavar="N", help="Folds of cross-validation.")] = 10
    repeats: Annotated[int, typer.Option(metavar="N", help="Times to repeat it.")] = 1
    test_share: Annotated[
        float, typer.Option(metavar="SHARE", help="With --split holdout: the share of patients to test.")
    ] = 0.3
    test_from: Annotated[
        datetime | None,
        typer.Option(metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="With --split date: the first day of testing."),
    ] = None
    seed: Seed = 0
    settings: Settings = None
    tune: Annotated[bool, typer.Option("--tune", help="Choose settings by nested cross-validation.")] = False
    assessment_as_input: AssessmentAsInput = False
    also_without: Annotated[
        str | None, typer.Option(metavar="A,B", help="Train each model a second time without these inputs.")
    ] = None
    report: Report = False
    workers: Workers = None
    cluster: Cluster = None


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter, while Typer sees each of its fields."""
    parameters = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if dataclasses.is_dataclass(each.annotation)
    }
    flat = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, each in parameters.items()
        for field in (inspect.signature(groups[name]).parameters.values() if name in groups else [each])
    ]

    @functools.wraps(command)
    def regrouped(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
        command(**given)

    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {each.name: each.annotation for each in flat}
    return regrouped


def listed(text: str | None) -> list[str]:
    """Split an option such as `gp, dgp` at its commas."""
    return [part.strip() for part in (text or "").split(",") if part.strip()]


def printable(text: str) -> str:
    """Remove control characters, so that a cell cannot command the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def say(message: str) -> None:
    """Write a finding, progress or an error to standard error."""
    print(printable(message), file=sys.stderr)
