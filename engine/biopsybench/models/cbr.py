"""Case-based reasoning: the share of malignant cases among the stored ones that are most like the new one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import softmax

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models.limits import at_most_rows
from biopsybench.models.similarity import Distances, Measure

PAIRS_PER_BLOCK = 500_000


class SimilarCases(NamedTuple):
    """Stored cases, the most similar first."""

    inputs: pd.DataFrame
    """Indexed by the cases' positions in the training table, from 0."""
    positive: np.ndarray
    weights: np.ndarray
    """Each case's share of the vote."""
    risk: float
    """The model's answer, from every stored case that has a vote."""


@dataclass(repr=False, eq=False)
class CaseBasedClassifier(Classifier):
    measure: Annotated[
        Measure, Field(title="Similarity", description="kstar is the entropic measure, and handles any kind of input.")
    ] = "kstar"
    blend: Annotated[
        float, Field(ge=1, le=99, title="K* blend (%)", description="How many of the stored cases each input takes in.")
    ] = 20.0
    neighbours: Annotated[
        int, Field(ge=1, title="Neighbours", description="How many cases vote, with Euclidean or Hamming distance.")
    ] = 25

    def fit(self, X: Any, y: Any) -> Self:
        self.positive_ = self._begin_fit(X, y).astype(np.int8)
        self.cases_ = self.encoding_.codes(X)
        return self

    def _risk(self, X: Any) -> np.ndarray:
        # A sum by rows, unlike a matrix product, gives identical cases identical scores wherever they stand.
        blocks = self._distances(self.encoding_.codes(X))
        risks = [(self._votes(distances) * self.positive_).sum(axis=1) for distances in blocks]
        return np.concatenate([[], *risks]).clip(0, 1)

    def similar_cases(self, case: Any, count: int = 10, leave_out: np.ndarray | None = None) -> SimilarCases:
        """Return the stored cases most like a table of one case, apart from those that the mask leaves out."""
        kept = np.arange(len(self.cases_)) if leave_out is None else np.flatnonzero(~leave_out)
        distances = next(self._distances(self.encoding_.codes(case)))[:, kept]
        votes = self._votes(distances)[0]
        nearest = np.argsort(distances[0], kind="stable")[:count]
        shown = kept[nearest]
        columns = {
            each.name: codes
            if each.kind == "number"
            else pd.Categorical.from_codes(np.nan_to_num(codes).astype(int) - 1, each.levels)
            for each, codes in zip(self.encoding_.inputs, self.cases_[shown].T, strict=True)
        }
        risk = float(votes @ self.positive_[kept])
        return SimilarCases(pd.DataFrame(columns, shown), self.positive_[shown] > 0, votes[nearest], risk)

    def _distances(self, codes: np.ndarray) -> Iterator[np.ndarray]:
        kinds = [each.kind for each in self.encoding_.inputs]
        distances = Distances(codes, self.cases_, kinds, self.measure, self.blend)
        step = max(1, PAIRS_PER_BLOCK // len(self.cases_))
        return (distances.of(slice(start, start + step)) for start in range(0, len(codes), step))

    def _votes(self, distances: np.ndarray) -> np.ndarray:
        if self.measure == "kstar":
            return softmax(-distances, axis=1)
        # Cases that tie with the last neighbour vote too, so the order of the stored cases cannot matter.
        last = min(self.neighbours, distances.shape[1]) - 1
        near = distances <= np.partition(distances, last, axis=1)[:, [last]] + 1e-12
        return near / near.sum(axis=1, keepdims=True)


ENTRY = ModelEntry(
    name="cbr",
    title="Case-based reasoning",
    description="A vote among the stored cases that are most like the new one.",
    source="Elter, Schulz-Wendtland and Wittenberg 2007; K* after Cleary and Trigg 1995",
    estimator=CaseBasedClassifier,
    tuning={"blend": [10.0, 20.0, 40.0, 70.0]},
    unsuitable=at_most_rows(20_000),
    holds_cases=True,
)
