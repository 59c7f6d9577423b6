"""The entropy maximisation network of de Silva and Choong, with their search over combinations of risk factors."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biopsybench.fitting.encoding import Input
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier, Monitor, Progress
from biopsybench.fitting.folds import patient_folds
from biopsybench.models.maximum_entropy import maximum_entropy

INNER_FOLDS = 5
# Only this many of the best single factors are combined, which bounds the search however wide the table.
SHORTLIST = 7
MAX_BANDS = 5
SEARCH_TOLERANCE = 1e-4
# Every cell is given this much of an average case, so that one never seen has the overall risk.
PRIOR_CASES = 0.5


@dataclass(repr=False, eq=False)
class EntropyNetworkClassifier(Classifier):
    max_factors: Annotated[
        int, Field(ge=1, le=4, title="Most risk factors", description="The paper's best combinations have three.")
    ] = 3
    bands: Annotated[
        int,
        Field(ge=2, le=MAX_BANDS, title="Bands of a number", description="A number is cut into equal-sized groups."),
    ] = 3
    random_state: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None, monitor: Monitor | None = None) -> Self:
        positive = self._begin_fit(X, y)
        codes = self.encoding_.codes(X)
        self.bands_ = [
            self._learn_bands(each, column) for each, column in zip(self.encoding_.inputs, codes.T, strict=True)
        ]
        banded = self._banded(codes, range(self.n_features_in_))
        patients = np.arange(len(codes)) if groups is None else np.asarray(groups)
        folds = patient_folds(positive, patients, INNER_FOLDS, self.random_state or 0) - 1

        def trial(factors: tuple[int, ...], done: float) -> dict[str, Any]:
            if monitor:
                monitor(Progress(done))
            return {"factors": list(factors), **_cross_validate(self._count(factors, banded, positive, folds))}

        singles = [trial((place,), 0) for place in range(self.n_features_in_)]
        shortlist = sorted(each["factors"][0] for each in sorted(singles, key=lambda each: each["loss"])[:SHORTLIST])
        subsets = [each for size in range(2, self.max_factors + 1) for each in combinations(shortlist, size)]
        combined = [trial(factors, place / len(subsets)) for place, factors in enumerate(subsets)]
        self.trials_ = sorted(singles + combined, key=lambda each: round(each["loss"], 6))
        self.factors_, self.cases_seen_ = self.trials_[0]["factors"], len(codes)
        counts = self._count(self.factors_, banded, positive, folds).sum(axis=0, keepdims=True)
        self.distribution_ = maximum_entropy(_share_out_missing(counts))[0]
        return self

    def _risk(self, X: Any) -> np.ndarray:
        banded = self._banded(self.encoding_.codes(X), self.factors_)
        return _risks(self.distribution_[None] * self.cases_seen_)[0][tuple(banded.values())]

    def fold_notes(self) -> dict[str, Any]:
        return {"inputs": [self.encoding_.inputs[place].name for place in self.factors_]}

    def search_table(self) -> pd.DataFrame:
        """Return every factor and combination tried, the chosen one first, with its inner cross-validated counts.

        A case is called positive if its risk is above the training cases' overall risk.
        """
        names = [each.name for each in self.encoding_.inputs]
        return pd.DataFrame([{**each, "factors": [names[place] for place in each["factors"]]} for each in self.trials_])

    def risk_table(self) -> pd.DataFrame:
        """Return the fitted `share` of the cases and their `risk`, indexed by the chosen factors' bands in words."""
        names = [self.encoding_.inputs[place].name for place in self.factors_]
        index = pd.MultiIndex.from_product([self._band_names(place) for place in self.factors_], names=names)
        risks = _risks(self.distribution_[None] * self.cases_seen_)[0][(slice(-1),) * len(names)]
        return pd.DataFrame({"share": self.distribution_.sum(axis=-1).ravel(), "risk": risks.ravel()}, index)

    def _band_names(self, place: int) -> list[str]:
        factor, bands = self.encoding_.inputs[place], self.bands_[place]
        if "levels" in bands:
            own = [factor.levels[int(code) - 1] for code in bands["levels"]]
            rest = [level for level in factor.levels if level not in own]
            return [" or ".join(rest) if 0 < len(rest) <= 2 else "any other", *own]
        if factor.kind == "ordinal":
            spans = np.split(np.array(factor.levels), bands["edges"].astype(int))
            return [str(span[0]) if len(span) == 1 else f"{span[0]} to {span[-1]}" for span in spans]
        edges = [f"{edge:g}" for edge in bands["edges"]]
        between = [f"over {low}, up to {high}" for low, high in pairwise(edges)]
        return [f"up to {edges[0]}", *between, f"over {edges[-1]}"] if edges else ["any"]

    def _learn_bands(self, factor: Input, codes: np.ndarray) -> dict[str, Any]:
        """Return the commonest `levels`, which keep a band each while the rest share one, or the bands' `edges`."""
        known = codes[~np.isnan(codes)]
        values, counts = np.unique(known, return_counts=True)
        if factor.kind == "nominal":
            commonest = sorted(
                range(len(values)), key=lambda each: (-counts[each], factor.levels[int(values[each]) - 1])
            )
            return {"levels": values[commonest[: min(len(values), MAX_BANDS) - 1]]}
        if len(values) <= MAX_BANDS:
            return {"edges": values[:-1]}
        edges = np.quantile(known, np.arange(1, self.bands) / self.bands, method="lower")
        return {"edges": np.unique(edges.clip(max=values[-2]))}

    def _size(self, factor: int) -> int:
        return len(next(iter(self.bands_[factor].values()))) + 1

    def _banded(self, codes: np.ndarray, factors: Any) -> dict[int, np.ndarray]:
        """Return each factor's bands, from 0. A missing value has the band after the last."""
        banded = {}
        for factor in factors:
            bands, column = self.bands_[factor], codes[:, factor]
            known = (
                np.searchsorted(bands["edges"], column)
                if "edges" in bands
                else pd.Index(bands["levels"]).get_indexer(column) + 1
            )
            banded[factor] = np.where(np.isnan(column), self._size(factor), known)
        return banded

    def _count(
        self, factors: Any, banded: dict[int, np.ndarray], positive: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Return counts by fold, by each factor's band, and by outcome."""
        shape = (folds.max() + 1, *(self._size(factor) + 1 for factor in factors), 2)
        cells = np.ravel_multi_index((folds, *(banded[factor] for factor in factors), positive), shape)
        return np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(float)


def _share_out_missing(counts: np.ndarray) -> np.ndarray:
    """Spread the cases that lack a factor over its bands, in proportion to the cases that have it."""
    for axis in range(1, counts.ndim - 1):
        known, missing = np.split(counts, [-1], axis=axis)
        sizes = known.sum(axis=tuple(set(range(1, counts.ndim)) - {axis}), keepdims=True) + 1e-12
        counts = known + missing * sizes / sizes.sum(axis=axis, keepdims=True)
    return counts


def _risks(expected: np.ndarray) -> np.ndarray:
    """Return the risk in each cell, from expected counts. The extra last band, for a missing factor, sums over it."""
    for axis in range(1, expected.ndim - 1):
        expected = np.concatenate([expected, expected.sum(axis=axis, keepdims=True)], axis=axis)
    everyone = expected[(slice(None), *[slice(-1, None)] * (expected.ndim - 2))]
    overall = everyone[..., 1] / everyone.sum(axis=-1)
    return (expected[..., 1] + PRIOR_CASES * overall) / (expected.sum(axis=-1) + PRIOR_CASES)


def _cross_validate(counts: np.ndarray) -> dict[str, Any]:
    """Return the held-out log loss, and the counts of a two-by-two table."""
    training = _share_out_missing(counts.sum(axis=0) - counts)
    sizes = training.sum(axis=tuple(range(1, training.ndim)), keepdims=True)
    risks = _risks(maximum_entropy(training, SEARCH_TOLERANCE) * sizes).reshape(len(counts), -1).clip(1e-9, 1 - 1e-9)
    negatives, positives = counts.reshape(len(counts), -1, 2).transpose(2, 0, 1)
    flagged = risks > risks[:, -1:]
    return {
        "loss": float(-(positives * np.log(risks) + negatives * np.log1p(-risks)).sum() / counts.sum()),
        "found": int(positives[flagged].sum()),
        "positives": int(positives.sum()),
        "cleared": int(negatives[~flagged].sum()),
        "negatives": int(negatives.sum()),
    }


ENTRY = ModelEntry(
    name="entropy_network",
    title="Entropy maximisation network",
    description="The least committed table of risks that agrees with the data, on the best few risk factors.",
    source="de Silva and Choong, as described in Pantel's survey",
    estimator=EntropyNetworkClassifier,
    tuning={"bands": [2, 3, 5]},
)
