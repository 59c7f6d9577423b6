"""A finished study as a report."""

from datetime import date
from importlib import import_module
from types import ModuleType

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.figures.flow import flow_figure
from biopsybench.figures.shifts import shifts_figure, shifts_table
from biopsybench.frozen.validation import validation_of
from biopsybench.reports import cases, methods
from biopsybench.reports.checklist import checklist
from biopsybench.reports.document import Block, Bullets, Figure, Reading, Report, Results, Section, Table
from biopsybench.reports.fits import fitted_models
from biopsybench.reports.limitations import data_checks, limitations
from biopsybench.studies.results import StudyResult

MOST_ROWS = 5000
_NO_RESULTS = Results("What did this study find?", "Every model failed, so this study has no results.")


def outcome_module(result: StudyResult) -> ModuleType:
    """Return the module whose `results` and `metrics` know this kind of outcome."""
    return import_module(f"biopsybench.reports.{result.dataset.outcome_kind}")


def study_report(result: StudyResult, name: str, reading: Reading | None = None, with_rows: bool = False) -> Report:
    reading, dataset = reading or Reading(), result.dataset
    listed = [_rows(result)] if with_rows else []
    results: Results = outcome_module(result).results(result, reading) if result.labels else _NO_RESULTS
    told = [methods.data_methods(result), methods.split_methods(result), *methods.model_methods(result)]
    told += [*results.methods, methods.software_methods()]
    weaknesses = dict.fromkeys([*results.cautions, *results.limitations, *limitations(result)])
    guideline = (
        "The items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378), paraphrased. A box marks what only the "
        "authors can supply. A journal will want the official form."
    )
    sections = [
        Section("Cases", _cases(result, reading, with_rows)),
        Section("The new cases beside the training cases", _shifts(result)),
        *results.sections,
        Section("The fitted models", fitted_models(result)),
        Section("Methods", told),
        Section("Limitations", [Bullets(list(weaknesses))]),
        Section("TRIPOD+AI checklist", [Table(guideline, checklist(result, results))]),
        Section("Every case", listed),
    ]
    # The reason for a failure may quote a cell.
    failed = [
        f"{label} failed, so it has no score. {why if with_rows else ''}" for label, why in result.failures.items()
    ]
    main = (
        f" The main model is {result.study.main}: {result.entry(result.study.main).title}."
        if result.study.split.trains
        else ""
    )
    subtitle = f"{methods.source(dataset)} Judged by {result.study.split.describe()}.{main}"
    subtitle += f" Reported on {date.today():%d %B %Y}."
    return Report(name, subtitle, results, failed, told, [each for each in sections if each.blocks], with_rows)


def _cases(result: StudyResult, reading: Reading, with_rows: bool) -> list[Block]:
    dataset = result.dataset
    caption = f"Characteristics of the {dataset.schema.words.units}, each counted once."
    if (inputs := len(dataset.with_role("input"))) > cases.MOST_INPUTS:
        caption += f" These are the first {cases.MOST_INPUTS} of {inputs:,} inputs."
    blocks: list[Block] = [
        Figure("flow-of-cases", "The flow of cases.", flow_figure(cases.flow(result, reading.zero_positive))),
        Table(caption, cases.characteristics(dataset)),
    ]
    checks = data_checks(dataset, with_rows)
    return [*blocks, "Found in reading the file:", Bullets(checks)] if checks else blocks


def _shifts(result: StudyResult) -> list[Block]:
    if not (validation := validation_of(result)):
        return []
    caption = "How far each input has moved, in standard deviations, with 95% intervals."
    # A finding about single rows may quote their cells.
    matched = [each.message for each in validation.findings if not each.rows]
    return [
        " ".join([*validation.sentences(), *matched]),
        Figure("input-shifts", caption, shifts_figure(validation.shifts, result.study.main)),
        Table(caption, shifts_table(validation.shifts[: cases.MOST_INPUTS])),
    ]


def _rows(result: StudyResult) -> Table:
    dataset = result.dataset
    if len(dataset.cells) > MOST_ROWS:
        raise InputError(
            f"A report can list at most {MOST_ROWS:,} rows, and these data have {len(dataset.cells):,}. "
            "Leave the rows out, and download the predictions from Compare."
        )
    roles = ("patient", "lesion", "outcome", "time", "assessment")
    cells = dataset.cells[[column.name for column in dataset.schema.columns if column.role in roles]]
    scores = (
        result.predictions.groupby(["row", "model"])["score"]
        .mean()
        .unstack()
        .reindex(index=cells.index, columns=result.labels)
    )
    shown = scores.map(lambda score: f"{score:.3f}", na_action="ignore").add_prefix("Score of ")
    table = pd.concat([cells, shown], axis=1).fillna("").reset_index(names="Row", allow_duplicates=True)
    return Table("Each row of the file, with its held-out scores (means over repeats).", table.astype(str))
