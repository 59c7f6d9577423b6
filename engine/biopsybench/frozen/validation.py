"""A frozen model on other cases, as a finished study that Compare and the report can open."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from biopsybench.errors import InputError
from biopsybench.frozen.card import Card, Source
from biopsybench.frozen.held_out import Merit
from biopsybench.frozen.mapping import InputMap, NewCases, read_inputs
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.origins import check_origin
from biopsybench.frozen.overlap import seen_before
from biopsybench.frozen.scoring import checked_scores
from biopsybench.frozen.shift import Shift, describe_shifts, input_shifts
from biopsybench.prose import counted
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.studies.results import StudyResult, collect
from biopsybench.studies.units import Unit, UnitResult
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import rows_text
from biopsybench.tables.schema import Finding

_OUTCOMES = {"binary": "a diagnosis, with no follow-up time", "censored": "an outcome with a follow-up time"}


class Overlap(BaseModel, frozen=True):
    rows: tuple[int, ...] = ()
    """Those whose identifier and inputs both match a case that the model learned from."""
    left_out: int = 0
    """Those rows, and their patients' other rows."""
    unchecked: tuple[str, ...] = ()
    """Why it could not be looked for."""

    def sentences(self) -> list[str]:
        if not self.rows:
            return list(self.unchecked) or ["No case matches a training case in both identifier and inputs."]
        found = (
            f"The model has already learned from {counted(len(self.rows), 'row')}, with the same identifier and "
            f"inputs: {rows_text(self.rows)}. Those patients are left out ({counted(self.left_out, 'row')} in all)."
        )
        return [found, *self.unchecked]


class Validation(BaseModel, frozen=True):
    """What a validation's study keeps beside its scores. It outlives the model."""

    identity: str
    version: int
    about: tuple[str, ...]
    training: Source
    expected: Merit | None
    attempt: int
    """Its place among the logged validations of all models from the same training data."""
    overlap: Overlap
    shifts: tuple[Shift, ...]
    findings: tuple[Finding, ...]

    def sentences(self) -> list[str]:
        attempt = f"This is validation {self.attempt} in the log of models trained on those data."
        return [*self.about, attempt, *self.overlap.sentences(), describe_shifts(self.shifts)]


class Prepared(NamedTuple):
    """The new cases in the model's terms. Nothing in it tells how well the model does."""

    dataset: Dataset
    inputs: pd.DataFrame
    """Without the patients whom the model has seen."""
    overlap: Overlap
    findings: list[Finding]


def check_suits(card: Card, dataset: Dataset) -> None:
    if dataset.outcome_kind != card.outcome_kind:
        raise InputError(
            f"The model predicts {_OUTCOMES[card.outcome_kind]}, and these cases have "
            f"{_OUTCOMES[dataset.outcome_kind]}. Choose other cases, or change the columns' roles."
        )
    check_origin(card.origin, dataset.schema.origin)
    if dataset.hash in [each.hash for each in card.sources]:
        raise InputError("The model learned from these very cases, so they cannot validate it. Choose other cases.")


def prepare(card: Card, dataset: Dataset, given: InputMap | None = None, earlier: Iterable[Dataset] = ()) -> Prepared:
    """`earlier` holds such datasets of `card.sources` as may be seen, with pseudonyms under the same key."""
    check_suits(card, dataset)
    inputs, findings = read_inputs(card, NewCases.of(dataset), given)
    seen, unchecked, available = pd.Series(False, inputs.index), [], {each.hash: each for each in earlier}
    for source in card.sources:
        old = available.get(source.hash)
        found = None if old is None else _seen_in(old, card, dataset, inputs, given)
        if found is None:
            why = "you cannot open it here" if old is None else "the two do not both have identifiers and the inputs"
            unchecked.append(f"Overlap with “{source.name}” could not be checked, because {why}.")
        else:
            seen |= found
    kept = ~np.isin(dataset.patients, dataset.patients[seen])
    if not kept.any():
        raise InputError(
            "Every patient here has the identifier and the inputs of one that the model learned from, "
            "so they cannot validate it. Choose other cases."
        )
    overlap = Overlap(rows=seen.index[seen].tolist(), left_out=int((~kept).sum()), unchecked=tuple(unchecked))
    return Prepared(dataset, inputs[kept], overlap, [*_other_outcome(card, dataset), *findings])


def _seen_in(old: Dataset, card: Card, new: Dataset, inputs: pd.DataFrame, given: InputMap | None) -> pd.Series | None:
    # A dataset that recalibrated the model may need the same mapping as a later one from its site.
    for mapping in (None, given):
        with suppress(InputError):
            return seen_before(card.profiles, new, inputs, old, read_inputs(card, NewCases.of(old), mapping).inputs)
    return None


def _other_outcome(card: Card, dataset: Dataset) -> list[Finding]:
    learned, given = (words.endpoint or words.positive for words in (card.words, dataset.schema.words))
    message = f"The model predicts '{learned}', and the outcome here is '{given}'. Check that they mean the same."
    return [Finding(message=message, level="warning")] if learned != given else []


def validate(model: FrozenModel, prepared: Prepared, attempt: int = 1) -> StudyResult:
    card, (dataset, inputs, overlap, findings) = model.card, prepared
    scores = checked_scores(model, inputs)
    validation = Validation(
        identity=model.identity,
        version=card.version,
        about=tuple(card.describe()),
        training=card.training,
        expected=card.merit,
        attempt=attempt,
        overlap=overlap,
        shifts=input_shifts(card, inputs, dataset.cases["patient"][inputs.index].nunique()),
        findings=tuple(findings),
    )
    unit = UnitResult(
        unit=Unit(model=card.label, repeat=1, fold=1),
        rows=scores.index.tolist(),
        columns=scores.to_dict("list"),
        notes={"validation": validation.model_dump(mode="json")},
    )
    study = Study(
        models=(ModelChoice(name=card.name, label=card.label, settings=card.settings, threshold=card.threshold),),
        split=SplitPlan(kind="validation"),
        assessment_as_input=any(column.role == "assessment" for column in card.columns),
    )
    return collect(dataset, study, [unit])


def validation_of(result: StudyResult) -> Validation | None:
    """Return what is known of the main model's validation, if the study is one."""
    notes = next((each.notes for each in result.units if each.unit.model == result.study.main), {})
    return Validation.model_validate(notes["validation"]) if "validation" in notes else None
