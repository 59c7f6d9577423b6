"""What every reproduced paper has: studies to run, and a judgement of their results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import proportion
from biopsybench.studies.plan import SplitPlan, Study
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset

Results = Mapping[str, StudyResult]


class Published(NamedTuple):
    """A figure as its paper gives it. Where the number is lost or was never given, only the text is there."""

    text: str = ""
    value: float = np.nan


NOT_GIVEN = Published("not given")


class Measured(NamedTuple):
    """One of our figures beside the published one. `ours` is undefined if its model failed."""

    variant: str
    model: str
    approach: str
    measure: str
    published: Published
    ours: Estimate
    spread: float = np.nan
    """The standard deviation over the runs."""


class Claim(NamedTuple):
    published: str
    verdict: str
    evidence: str


@dataclass(frozen=True)
class Reproduction:
    answer: str
    method: str
    figures: list[Measured]
    claims: list[Claim]
    differences: list[str]
    failures: list[str] = field(default_factory=list)

    def table(self) -> pd.DataFrame:
        """Return the figures as numbers, for a file or a chart."""
        return pd.DataFrame(
            {
                **{name: getattr(each, name) for name in ("variant", "model", "approach", "measure")},
                **{"published": each.published.value, "published_text": each.published.text},
                **{name: getattr(each.ours, name) for name in ("value", "lower", "upper", "n")},
                "sd_over_runs": each.spread,
            }
            for each in self.figures
        )

    def side_by_side(self) -> dict[str, pd.DataFrame]:
        """Return, for each measure, a row per approach: the published figure and ours in each variant, as text."""
        cells: dict[str, dict[str, dict[str, str]]] = {}
        for each in self.figures:
            row = cells.setdefault(each.measure, {}).setdefault(each.approach, {"Published": each.published.text})
            row[each.variant] = each.ours.text(digits(each.measure)) if each.ours.defined else "failed"
        return {
            measure: pd.DataFrame.from_dict(rows, orient="index").rename_axis("Approach").reset_index()
            for measure, rows in cells.items()
        }


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    question: str
    source: str
    example: str
    """The bundled dataset that it runs on."""
    studies: Callable[[Dataset, SplitPlan, int], dict[str, Study]]
    """Takes the dataset, the split plan and the seed, and returns a study for each variant."""
    judge: Callable[[Results], Reproduction]

    def reproduction(self, results: Results) -> Reproduction:
        """Judge the finished studies, given by variant."""
        failures = [f"{label} failed: {why}" for each in results.values() for label, why in each.failures.items()]
        if not all(result.labels for result in results.values()):
            raise InputError(f"No model finished, so there is nothing to lay beside the paper. {failures[0]}")
        return replace(self.judge(results), failures=list(dict.fromkeys(failures)))


def describe_runs(plan: SplitPlan) -> str:
    runs = "1 run" if plan.repeats == 1 else f"{plan.repeats} runs"
    return f"{runs} of {plan.folds}-fold cross-validation"


def metric(table: pd.DataFrame, model: str, name: str) -> tuple[Estimate, float]:
    """Return a row of `Comparison.metrics` as an estimate and its spread over the runs."""
    found = table[(table["model"] == model) & (table["metric"] == name)]
    if found.empty:
        return Estimate.undefined(name, "The model failed."), np.nan
    row = found.iloc[0]
    return Estimate(name, row["value"], row["lower"], row["upper"], int(row["n"])), row["repeat_sd"]


def at_threshold(result: StudyResult, model: str, threshold: float) -> dict[str, tuple[Estimate, float]]:
    """Return accuracy, sensitivity and specificity with their spreads, for cases that are a patient each."""
    cases = result.predictions[result.predictions["model"] == model]
    right, positive = (cases["score"] >= threshold) == cases["truth"], cases["truth"] == 1
    found = {}
    for name, among in (("Accuracy", right), ("Sensitivity", right[positive]), ("Specificity", right[~positive])):
        by_run, count = among.groupby(cases["repeat"]).mean(), len(among) // result.study.split.repeats
        found[name] = proportion(name, by_run.mean() * count, count), by_run.std()
    return found


def placing(ours: Estimate, published: float) -> str:
    """Say how our figure stands to a published one."""
    if not ours.defined:
        return "Not measured"
    if ours.lower <= published <= ours.upper:
        return "Agrees"
    return "Higher here" if ours.value > published else "Lower here"


def digits(measure: str) -> str:
    if "months" in measure:
        return ".1f"
    return ".3f" if "AUC" in measure or measure == "Concordance" else ".1%"
