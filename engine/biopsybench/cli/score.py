"""biopsybench score"""

from collections.abc import Sequence
from typing import Annotated

import typer

from biopsybench.cli.options import File, Out, Report, Seed, grouped, listed
from biopsybench.cli.output import check_out
from biopsybench.cli.report import write_report
from biopsybench.cli.results import Judging, require_binary, write_results
from biopsybench.cli.roles import Roles, load_dataset, load_table
from biopsybench.errors import InputError

Scores = Annotated[
    str,
    typer.Option(metavar="A,B", help="The columns of scores, higher for malignant. The first is the main one."),
]
Thresholds = Annotated[
    list[str] | None,
    typer.Option(metavar="[COLUMN=]VALUE", help="A threshold fixed beforehand, for all columns or one. Repeatable."),
]


@grouped
def command(
    file: File,
    *,
    out: Out,
    scores: Scores,
    threshold: Thresholds = None,
    judging: Judging,
    seed: Seed = 0,
    report: Report = False,
    roles: Roles,
) -> None:
    """Judge scores that were made elsewhere, without training anything."""
    from biopsybench.studies.outside_scores import models_among, scores_as_study

    check_out(out, file)
    table = load_table(file, roles)
    names = list(dict.fromkeys(table.column(each) for each in listed(scores)))
    if not names:
        raise InputError("--scores names no column. Give at least one, as in --scores model_a,model_b.")
    # Nothing learns from --inputs here, but a report describes the cases by them.
    described = list(dict.fromkeys([*map(table.column, listed(roles.inputs)), *names]))
    dataset = require_binary(load_dataset(table, roles, trains=False, inputs=described))
    thresholds = _stated(threshold or (), models_among(dataset, names))
    result, reading = scores_as_study(dataset, names, thresholds, seed), judging.reading(thresholds)
    if report and not result.labels:
        raise InputError("A report needs a model's score besides the assessment. Add its column to --scores.")
    write_results(result, out, reading, tuple(names))
    if report:
        write_report(result, out, reading)


def _stated(options: Sequence[str], models: list[str]) -> dict[str, float]:
    for_all, by_name = {}, {}
    for option in options:
        name, _, text = (part.strip() for part in option.rpartition("="))
        try:
            value = float(text)
        except ValueError:
            raise InputError(f"'{option}' is not a threshold. Write a number, as in --threshold 0.1.") from None
        if not name:
            for_all = dict.fromkeys(models, value)
        elif name in models:
            by_name[name] = value
        else:
            raise InputError(
                f"--threshold names '{name}', which is not a model's score. Choose among: {', '.join(models)}."
            )
    return for_all | by_name
