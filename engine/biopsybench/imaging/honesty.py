"""What the papers left out: specificity, calcifications apart from masses, and the luck of a small test."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import Z, percentile
from biopsybench.evaluation.rule import Rule
from biopsybench.imaging.labels import type_column
from biopsybench.prose import INTERVAL
from biopsybench.tables.dataset import Dataset

if TYPE_CHECKING:
    from biopsybench.evaluation.comparison import Comparison

EACH_CLASS = 10
SMALL_TESTS = 4000
ALL = "all"


@dataclass(frozen=True)
class Swing:
    """One model's results in many tests of Tsai's size, beside its figure on all the held-out cases."""

    model: str
    auc: Estimate
    aucs: np.ndarray
    accuracies: np.ndarray
    """When the higher-scoring half of each test is called malignant."""

    @property
    def verdict(self) -> str:
        figure = f"AUC {self.auc.text('.2f', INTERVAL)}, where guessing gives 0.5"
        if self.auc.lower > 0.5:
            return f"{self.model} tells these images apart better than chance: {figure}."
        return f"{self.model} is not shown to do better than chance on these images: {figure}."

    @property
    def row(self) -> dict[str, object]:
        row = {"model": self.model, "auc": self.auc.value, "auc_lower": self.auc.lower, "auc_upper": self.auc.upper}
        for name, draws in (("auc", self.aucs), ("accuracy", self.accuracies)):
            row[f"small_test_{name}_lower"], row[f"small_test_{name}_upper"] = map(float, percentile(draws))
        return row

    @property
    def sentence(self) -> str:
        aucs, right = _span(self.aucs, ".2f"), _span(self.accuracies, ".0%")
        # Mann and Whitney's variance of the AUC when scores say nothing.
        luck = Z * np.sqrt((2 * EACH_CLASS + 1) / (12 * EACH_CLASS**2))
        return (
            f"Tested on only {2 * EACH_CLASS} cases, {self.model} would get an AUC of {aucs} and call {right} of them "
            f"rightly (in 95% of {len(self.aucs):,} such tests). "
            f"Pure guessing would get an AUC of {0.5 - luck:.2f} to {0.5 + luck:.2f}."
        )


def _span(draws: np.ndarray, style: str) -> str:
    return " to ".join(dict.fromkeys(format(limit, style) for limit in percentile(draws)))


def small_tests(truth: np.ndarray, scores: np.ndarray, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return the AUCs and accuracies of tests of ten cases of each class, drawn from `scores[repeat, case]`.

    Cases are drawn with replacement, since they stand for all the cases that such a test might have had.
    """
    rng = np.random.default_rng(seed)
    repeats = rng.integers(len(scores), size=(SMALL_TESTS, 1))
    ill, well = (
        scores[repeats, rng.choice(np.flatnonzero(truth == each), (SMALL_TESTS, EACH_CLASS))] for each in (1, 0)
    )
    aucs = (np.sign(ill[:, :, None] - well[:, None, :]).mean(axis=(1, 2)) + 1) / 2
    both = np.hstack([ill, well])
    ranked = np.lexsort([rng.random(both.shape), both])
    return aucs, (ranked[:, EACH_CLASS:] < EACH_CLASS).mean(axis=1)


def swings(comparison: "Comparison", predictions: pd.DataFrame, dataset: Dataset) -> dict[str, Swing]:
    aucs = comparison.metrics().query("metric == 'auc'").set_index("model")
    by_lesion = predictions.join(dataset.cases["lesion"], on="row")
    found = {}
    for model in comparison.models:
        own = by_lesion[by_lesion["model"] == model]
        scores = own.pivot_table("score", "repeat", "lesion")
        truth = own.groupby("lesion")["truth"].max()[scores.columns]
        auc = Estimate("auc", *aucs.loc[model, ["value", "lower", "upper", "n"]])
        found[model] = Swing(model, auc, *small_tests(truth.to_numpy(), scores.to_numpy()))
    return found


def by_lesion_type(comparison: "Comparison", dataset: Dataset, rule: Rule) -> pd.DataFrame:
    """Return each model's sensitivity, specificity and AUC on all lesions, and then on each type."""
    groupings = [pd.Series(ALL, dataset.cells.index)]
    if column := type_column(dataset):
        groupings.append(dataset.values(column).cat.remove_unused_categories())
    table = pd.concat([comparison.subgroups(groups, rule) for groups in groupings], ignore_index=True)
    return pd.concat([table[table["model"] == model] for model in comparison.models], ignore_index=True)


def worst_first(predictions: pd.DataFrame, model: str) -> pd.DataFrame:
    """Return, by row, `truth`, the mean held-out `score`, and the share of the other class that it is `ranked_wrongly`
    against. The worst come first."""
    cases = predictions[predictions["model"] == model].groupby("row")[["truth", "score"]].mean()
    ill = cases["truth"] == 1
    # The rank among all, less the rank in its own class, counts the other class below it, with ties as halves.
    below = cases["score"].rank() - cases.groupby("truth")["score"].rank()
    cases["ranked_wrongly"] = (1 - below / (~ill).sum()).where(ill, below / ill.sum())
    cases["wrongness"] = cases["score"].where(~ill, -cases["score"])
    ordered = cases.sort_values(["ranked_wrongly", "wrongness"], ascending=False, kind="stable")
    return ordered.drop(columns="wrongness").astype({"truth": int})
