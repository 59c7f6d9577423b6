"""A study as one JSON file that `biopsybench rerun` runs again. It holds no fitted model, and nothing that runs."""

import json
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from biopsybench.errors import InputError
from biopsybench.imaging.cells import NUCLEI_ORIGIN, REGIONS_ORIGIN
from biopsybench.reports.reading import Reading
from biopsybench.reports.recipe import Recipe
from biopsybench.reports.study import outcome_module
from biopsybench.software import environment
from biopsybench.store.formats import PackedDataset, pack_dataset, unpack_dataset
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import Study
from biopsybench.studies.results import StudyResult, collect
from biopsybench.studies.units import UnitResult
from biopsybench.tables.dataset import Dataset

FORMAT = "biopsybench study"
VERSION = 1
# Rounding in another linear algebra library, and nothing that a table would show.
TOLERANCE = 1e-6
_PARTS = {"value": "value", "lower": "lower limit", "upper": "upper limit"}


class Number(BaseModel, frozen=True):
    model: str
    metric: str
    value: float | None
    lower: float | None
    upper: float | None


class Cases(BaseModel, frozen=True):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")

    description: dict[str, object]
    cells: bytes
    scores: tuple[UnitResult, ...]
    """Those that no training here could give again: made elsewhere, or by a frozen model."""

    def dataset(self) -> Dataset:
        try:
            return unpack_dataset(PackedDataset(self.description, self.cells))
        except (ValueError, OSError):
            raise InputError("The cases in this bundle are damaged. Export it again.") from None


class Bundle(BaseModel, frozen=True):
    model_config = Cases.model_config

    format: str = FORMAT
    version: Literal[1] = 1
    name: str
    study: Study
    reading: Reading
    data: Recipe
    table_suffices: bool
    environment: dict[str, str]
    failed: tuple[str, ...]
    numbers: tuple[Number, ...]
    cases: Cases | None = None

    @classmethod
    def of(cls, result: StudyResult, name: str, reading: Reading, with_rows: bool = False) -> Self:
        dataset, packed = result.dataset, pack_dataset(result.dataset) if with_rows else None
        scores = () if result.study.split.trains else result.units
        return cls(
            name=name,
            study=result.study,
            reading=reading,
            data=Recipe.of(dataset),
            table_suffices=table_suffices(result),
            environment=environment(),
            failed=tuple(result.failures),
            numbers=_numbers(result, reading),
            cases=Cases(description=packed.schema, cells=packed.cells, scores=scores) if packed else None,
        )

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            head = json.loads(content := file.read_bytes())
        except (ValueError, RecursionError):
            head = None
        if not isinstance(head, dict) or head.get("format") != FORMAT:
            raise InputError(f"{file} is not a study's bundle, or is cut short. Export one on the Report page.")
        if head.get("version") != VERSION:
            raise InputError(f"{file} is in a later format than this version reads. Upgrade biopsybench.")
        try:
            return cls.model_validate_json(content)
        except ValidationError as invalid:
            part = ".".join(map(str, invalid.errors()[0]["loc"]))
            raise InputError(f"{file} is damaged at '{part}'. Export it again.") from None

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=None if self.cases else 1).encode()

    def untrained_result(self, dataset: Dataset, cases: Cases | None) -> StudyResult:
        labels = [choice.label for choice in self.study.models]
        return collect(dataset, self.study, cases.scores if cases else scores_as_study(dataset, labels).units)

    def differences(self, result: StudyResult) -> list[str]:
        """Say, for each model whose numbers a rerun did not give again, which is furthest off."""
        failed = set(self.failed) ^ set(result.failures)
        found = [f"{label} failed in only one of the two runs." for label in sorted(failed)]
        again = {(each.model, each.metric): each for each in _numbers(result, self.reading)}
        worst: dict[str, tuple[float, str]] = {}
        for before in (each for each in self.numbers if each.model not in failed):
            for part, called in _PARTS.items():
                old, new = getattr(before, part), getattr(again.get((before.model, before.metric)), part, None)
                gap = float(old != new) if old is None or new is None else abs(old - new) / max(abs(old), 1)
                if gap > worst.get(before.model, (TOLERANCE,))[0]:
                    was, now = ("undefined" if each is None else f"{each:.7g}" for each in (old, new))
                    worst[before.model] = (
                        gap,
                        f"{before.model}: the {called} of {before.metric} was {was}, and is {now}.",
                    )
        return found + [sentence for _, sentence in worst.values()]


def _numbers(result: StudyResult, reading: Reading) -> tuple[Number, ...]:
    if not result.labels:
        return ()
    table: pd.DataFrame = outcome_module(result).metrics(result, reading)[list(Number.model_fields)]
    return tuple(Number(**row) for row in table.astype(object).where(table.notna(), None).to_dict("records"))


def table_suffices(result: StudyResult) -> bool:
    """Tell whether the cases, and any scores made elsewhere, can be read from one table."""
    if result.dataset.schema.origin in (REGIONS_ORIGIN, NUCLEI_ORIGIN):
        return False
    return result.study.split.trains or _scores_are_columns(result)


def _scores_are_columns(result: StudyResult) -> bool:
    try:
        return result.study.split.kind == "outside" and (
            scores_as_study(result.dataset, result.labels).predictions.equals(result.predictions)
        )
    except InputError:
        return False
