"""A finished study as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from importlib import import_module
from types import ModuleType

from biopsybench.reports import cases, methods
from biopsybench.reports.checklist import checklist
from biopsybench.reports.document import Block, Bullets, Figure, Outline, Report, Results, Table
from biopsybench.reports.limitations import limitations
from biopsybench.reports.privacy import without_rare_levels
from biopsybench.reports.reading import Reading
from biopsybench.studies.combine import combine
from biopsybench.studies.results import StudyResult
from biopsybench.tables.table import OnProgress, ignore_progress

_NO_RESULTS = Results("What did this study find?", "Every model failed, so this study has no results.")


def outcome_module(result: StudyResult) -> ModuleType:
    """Return the module whose `results` and `metrics` know this kind of outcome."""
    return import_module(f"biopsybench.reports.{result.dataset.outcome_kind}")


def study_report(
    result: StudyResult,
    name: str,
    reading: Reading | None = None,
    with_rows: bool = False,
    beside: Mapping[str, StudyResult] | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Report:
    """`beside` gives other studies of the same cases, by name. Their models join every table and figure."""
    reading, beside = reading or Reading(), beside or {}
    whole = combine(result, beside) if beside else result
    # First, so that too many rows are refused before any work.
    rows = [cases.every_row(whole)] if with_rows else []
    results = _results(whole, reading)
    told = [*methods.study_methods(result, beside, whole), *results.methods, methods.software_methods()]
    weaknesses = [*results.cautions, *results.limitations]
    weaknesses += [point for each in (result, *beside.values()) for point in limitations(each)]
    outline: Outline = {
        "Cases": lambda: cases.describe_cases(whole, reading.zero_positive, with_rows),
        "The new cases beside the training cases": lambda: _shifts(result, with_rows),
        **results.outline,
        "The fitted models": lambda: _fits(result, beside, with_rows),
        "Methods": lambda: told,
        "Limitations": lambda: [Bullets(list(dict.fromkeys(weaknesses)))],
        "TRIPOD+AI checklist": lambda: [checklist(result, results, list(sections))],
        "Every case": lambda: rows,
    }
    sections: dict[str, Sequence[Block]] = {}
    for done, (title, work_out) in enumerate(outline.items(), 1):
        if blocks := work_out():
            sections[title] = blocks
        on_progress(done / len(outline))
    # The reason for a failure may quote a cell.
    failed = [f"{label} failed, so it has no score. {why * with_rows}" for label, why in whole.failures.items()]
    return Report(name, _subtitle(result), results, failed, told, sections, with_rows)


def _results(result: StudyResult, reading: Reading) -> Results:
    if not result.labels:
        return _NO_RESULTS
    results: Results = outcome_module(result).results(result, reading)
    if result.study.main not in result.failures:
        return results
    answer = "The main model failed, so this study has no headline."
    figures = [block for block in results.summary if isinstance(block, Figure)]
    return replace(results, answer=answer, in_short="", numbers=(), summary=figures)


def _subtitle(result: StudyResult) -> str:
    study, today = result.study, date.today()
    main = f" The main model is {study.main}: {result.entry(study.main).title}." if study.split.trains else ""
    told = f"{methods.source(result.dataset)} The results come from {study.split.describe()}.{main}"
    return f"{told} Reported on {today.day} {today:%B %Y}."


def _fits(result: StudyResult, beside: Mapping[str, StudyResult], with_rows: bool) -> list[Block]:
    blocks: list[Block] = []
    for name, study in ((None, result), *beside.items()):
        if study.trained:
            # Scores made elsewhere need not wait for scikit-learn.
            from biopsybench.reports.fits import fitted_models

            own = fitted_models(study, with_rows)
            blocks += [f"From '{name}':", *own] if name and own else own
    return blocks


def _shifts(result: StudyResult, with_rows: bool) -> list[Block]:
    if result.study.split.kind != "validation":
        return []
    from biopsybench.figures.shifts import shifts_figure, shifts_table
    from biopsybench.frozen.validation import validation_of

    if not (validation := validation_of(result)):
        return []
    caption = "How far each input has moved, in standard deviations, with 95% intervals."
    # A finding about single rows may quote their cells.
    matched = [each.message for each in validation.findings if not each.rows]
    shifts = [each if with_rows else without_rare_levels(each, result.dataset) for each in validation.shifts]
    return [
        " ".join([*validation.sentences(), *matched]),
        Figure("input-shifts", caption, shifts_figure(shifts, result.study.main)),
        Table(caption, shifts_table(shifts[: cases.MOST_INPUTS])),
    ]
