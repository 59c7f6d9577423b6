"""A finished study: its held-out predictions, its failures and its final fits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.memory import remembered
from biopsybench.models.registry import model_entry
from biopsybench.studies.plan import Study
from biopsybench.studies.units import FINAL, UnitResult
from biopsybench.tables.dataset import Dataset

if TYPE_CHECKING:
    from biopsybench.evaluation.comparison import Comparison
    from biopsybench.evaluation.rule import Rule
    from biopsybench.fitting.entry import ModelEntry
    from biopsybench.fitting.estimator import Model
    from biopsybench.prognosis.comparison import PrognosisComparison


@dataclass(frozen=True, eq=False)
class StudyResult:
    """Made wholly of `units`, so those and the study are all that needs storing."""

    dataset: Dataset
    study: Study
    units: tuple[UnitResult, ...]
    _fits: dict[str, "Model"] = field(default_factory=dict, repr=False)

    @cached_property
    def failures(self) -> dict[str, str]:
        """Why each failed model failed. One failed unit fails the model, since the rest would be a chosen subset."""
        return {each.unit.model: each.failure for each in reversed(self.units) if each.failure is not None}

    @property
    def labels(self) -> list[str]:
        """The models that have results, in the study's order."""
        return [choice.label for choice in self.study.models if choice.label not in self.failures]

    @property
    def trained(self) -> list[str]:
        """The models that have a final fit. Scores made elsewhere have none."""
        return [label for label in self.labels if any(each.state for each in self._units_of(label))]

    @property
    def evolved(self) -> list[str]:
        """The models that have a formula."""
        return [label for label in self.trained if label in self.study.evolving]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        outcome = ["truth"] if self.dataset.outcome_kind == "binary" else ["time", "event"]
        first = ["row", "model", "repeat", "fold", *outcome, "score"]
        parts = [
            pd.DataFrame(
                {"row": np.array(each.rows, int), **each.unit.model_dump(), "model": place}
                | {name: np.array(values, float) for name, values in each.columns.items()}
            )
            for place, label in enumerate(self.labels)
            for each in self._units_of(label)
            if each.rows
        ]
        if not parts:
            return pd.DataFrame(columns=first)
        table = pd.concat(parts, ignore_index=True).sort_values(["model", "repeat", "row"], ignore_index=True)
        table["model"] = pd.array(self.labels, "str").take(table["model"].to_numpy())
        table = table.join(self.dataset.cases[outcome], on="row")
        return table[[*first, *(name for name in table if name not in first)]]

    def comparison(self, zero_positive: bool = False, columns: tuple[str, ...] = ()) -> "Comparison":
        """Return every statistic of a binary outcome. It remembers its work for as long as this result lives.

        Where scores were asked for as `columns`, an assessment among them keeps its name and its place.
        """
        return self._comparison(zero_positive, columns)

    @remembered(None)
    def _comparison(self, zero_positive: bool, columns: tuple[str, ...]) -> "Comparison":
        from biopsybench.evaluation.comparison import Comparison

        if zero_positive:
            return self._comparison(False, columns).counting_zero()
        return Comparison(
            self.predictions,
            self.dataset.cases,
            self.dataset.schema,
            reader=next((name for name in columns if name not in self.labels), None),
            order=columns,
            seed=self.study.seed,
            every_row=self.study.split.kind == "outside",
        )

    @remembered(1)
    def prognosis(self) -> "PrognosisComparison":
        """Return every statistic of a censored outcome."""
        from biopsybench.prognosis.comparison import PrognosisComparison

        return PrognosisComparison(self.predictions, self.dataset)

    @property
    def rule(self) -> "Rule":
        """Return the thresholds that were fixed before these cases were seen, and otherwise the usual target."""
        from biopsybench.evaluation.rule import Rule

        stated = {choice.label: choice.threshold for choice in self.study.models if choice.threshold is not None}
        return Rule(threshold=stated or None)

    def entry(self, label: str) -> "ModelEntry":
        return model_entry(self.study.choice(label).name, self.dataset.outcome_kind)

    def fitted(self, label: str) -> "Model":
        """Return the fit on all cases, which supplies no metric."""
        if label not in self._fits:
            if label not in self.trained:
                raise InputError(f"{label} has no fitted model here: it failed, or its scores were made elsewhere.")
            state = next(each.state for each in self._units_of(label) if each.state)
            self._fits[label] = self.entry(label).estimator.from_state(state)
        return self._fits[label]

    def fold_notes(self, label: str) -> list[dict[str, Any]]:
        from biopsybench.fitting.state import from_plain

        return [from_plain(each.notes) for each in self._units_of(label) if each.unit.fold != FINAL]

    def shuffled_scores(self, label: str) -> pd.DataFrame:
        """Return held-out scores by row, with a column for each input that was shuffled. It may be empty."""
        parts = [pd.DataFrame(each.shuffled, each.shuffled_rows) for each in self._units_of(label) if each.shuffled]
        return pd.concat(parts) if parts else pd.DataFrame()

    def _units_of(self, label: str) -> list[UnitResult]:
        return [each for each in self.units if each.unit.model == label]


def collect(dataset: Dataset, study: Study, unit_results: Iterable[UnitResult]) -> StudyResult:
    """Put unit results together, in an order that does not depend on which finished first."""
    ordered = sorted(unit_results, key=lambda each: (each.unit.model, each.unit.repeat, each.unit.fold))
    return StudyResult(dataset, study, tuple(ordered))
