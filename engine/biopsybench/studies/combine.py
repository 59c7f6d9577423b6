"""Several studies as one, where they tested the same cases."""

from collections.abc import Mapping

import numpy as np

from biopsybench.errors import InputError
from biopsybench.studies.results import StudyResult, collect
from biopsybench.tables.dataset import Dataset


def combine(main: StudyResult, others: Mapping[str, StudyResult]) -> StudyResult:
    """Add the models of other studies, given by name. A label that is taken gains its study's name."""
    choices, units = list(main.study.models), list(main.units)
    for name, other in others.items():
        if reason := _why_not_comparable(main, other):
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
    return collect(main.dataset, main.study.model_copy(update={"models": tuple(choices)}), units)


def _why_not_comparable(main: StudyResult, other: StudyResult) -> str | None:
    if difference := _difference_in_cases(main.dataset, other.dataset):
        return f"{difference}. Train both on one dataset."
    # Scores made elsewhere may have gaps, and each pair is then compared on the cases that both have.
    if "outside" in (main.study.split.kind, other.study.split.kind):
        return None
    if set(main.predictions["row"]) != set(other.predictions["row"]):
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
