"""Several studies as one, where they tested the same cases."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from biopsybench.errors import InputError
from biopsybench.studies.results import StudyResult, collect
from biopsybench.studies.units import UnitResult
from biopsybench.tables.dataset import Dataset


def combine(main: StudyResult, others: Mapping[str, StudyResult]) -> StudyResult:
    """Add the models of other studies, given by name. A label that is taken gains its study's name.

    Scores made elsewhere keep only the cases that the trained models were tested on.
    """
    choices, units = list(main.study.models), list(main.units)
    trained = next((each for each in (main, *others.values()) if not _is_outside(each) and each.labels), main)
    for name, other in others.items():
        if reason := _why_not_comparable(main, other, trained):
            raise InputError(f"'{name}' cannot be compared with this study: {reason}")
        for choice in other.study.models:
            taken = {each.label for each in choices}
            candidates = [choice.label, f"{choice.label} ({name})"]
            candidates += [f"{choice.label} ({name}, {number})" for number in range(2, len(taken) + 2)]
            label = next(each for each in candidates if each not in taken)
            choices.append(choice.model_copy(update={"label": label}))
            units += [
                each.model_copy(update={"unit": each.unit.model_copy(update={"model": label})})
                for each in other.units
                if each.unit.model == choice.label
            ]
    if not _is_outside(trained):
        tested = _tested(trained)
        units = [each if tested.issuperset(each.rows) else _on_rows(each, tested) for each in units]
    study = main.study.model_copy(update={"models": tuple(choices), "split": trained.study.split})
    return collect(main.dataset, study, units)


def _is_outside(result: StudyResult) -> bool:
    return result.study.split.kind == "outside"


def _tested(result: StudyResult) -> set[int]:
    return set(result.predictions["row"].unique().tolist())


def _on_rows(unit: UnitResult, rows: set[int]) -> UnitResult:
    kept = [row in rows for row in unit.rows]
    columns = {name: list(compress(values, kept)) for name, values in unit.columns.items()}
    return unit.model_copy(update={"rows": list(compress(unit.rows, kept)), "columns": columns})


def _why_not_comparable(main: StudyResult, other: StudyResult, trained: StudyResult) -> str | None:
    if difference := _difference_in_cases(main.dataset, other.dataset):
        return f"{difference}. Train both on one dataset."
    # Scores made elsewhere may have gaps, and each pair is then compared on the cases that both have.
    if not _is_outside(trained) and any(
        _is_outside(each) and _tested(each).isdisjoint(_tested(trained)) for each in (main, other)
    ):
        return "the scores made elsewhere cover none of the held-out cases. Give scores for those."
    if other.labels and not _is_outside(other) and _tested(trained) != _tested(other):
        return (
            f"it held out other cases ({other.study.split.describe()}, seed {other.study.seed}). "
            "Train both with the same split and seed."
        )
    return None


def _difference_in_cases(ours: Dataset, theirs: Dataset) -> str | None:
    if ours.hash == theirs.hash:
        return None
    if len(ours.cells) != len(theirs.cells):
        return f"it has {len(theirs.cells):,} rows, and this one has {len(ours.cells):,}"
    if ours.outcome_kind != theirs.outcome_kind or not np.array_equal(ours.target, theirs.target):
        return "its outcomes differ"
    if not ours.cases[["patient", "lesion"]].equals(theirs.cases[["patient", "lesion"]]):
        return "its rows belong to other patients or lesions"
    outcome = {column.name for column in ours.with_role("outcome")}
    common = [name for name in ours.cells if name in theirs.cells and name not in outcome]
    if not common:
        return "it shares no column besides the outcome, so nothing shows that the cases are the same"
    differing = [name for name in common if not ours.cells[name].equals(theirs.cells[name])]
    return f"its values of {differing[0]} differ" if differing else None
