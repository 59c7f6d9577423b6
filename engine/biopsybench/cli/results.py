"""The result files and the printed summary, for every command that judges scores."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from biopsybench.cli.options import Sensitivity, listed, printable, say
from biopsybench.cli.output import replace_results
from biopsybench.cli.terminal import progress_bar
from biopsybench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from biopsybench.reports.reading import Reading
    from biopsybench.studies.results import StudyResult
    from biopsybench.tables.dataset import Dataset


@dataclasses.dataclass(frozen=True)
class Judging:
    sensitivity: Sensitivity = None
    partial_auc: Annotated[str, typer.Option(metavar="FROM,TO", help="The partial AUC's range of sensitivity.")] = (
        "0.9,1"
    )
    zero_positive: Annotated[bool, typer.Option("--zero-positive", help="Count BI-RADS 0 as sent to biopsy.")] = False

    def reading(self, thresholds: Mapping[str, float] | None = None) -> "Reading":
        from biopsybench.evaluation.rule import PUBLISHED_SENSITIVITY, Rule, check_range
        from biopsybench.reports.reading import Reading

        try:
            low, high = map(float, listed(self.partial_auc))
        except ValueError:
            raise InputError(f"--partial-auc cannot be '{self.partial_auc}'. Give two numbers, as in 0.9,1.") from None
        check_range(low, high)
        rule = Rule(self.sensitivity, thresholds or None)
        return Reading(rule, self.zero_positive, (low, high), self.sensitivity or PUBLISHED_SENSITIVITY)


def require_binary(dataset: "Dataset") -> "Dataset":
    if dataset.outcome_kind == "censored":
        raise InputError("These data have a follow-up time, so the outcome is censored. Use `biopsybench prognosis`.")
    return dataset


def write_results(result: "StudyResult", out: Path, reading: "Reading", columns: tuple[str, ...] = ()) -> None:
    rule, measured = reading.rule or result.rule, (reading.sensitivities, reading.target)
    with progress_bar("Working out the intervals"):
        comparison = result.comparison(reading.zero_positive, columns)
        tables, answer = comparison.files(rule, *measured, reading.downgrade), comparison.headline(rule)
        metrics = comparison.metrics(*measured, assessed=True)
    for note in (notes := comparison.notes()):
        say(f"Note: {note}")
    replace_results(tables, out)
    cautions = [each for each in answer.cautions if each not in notes]
    print(printable("\n".join(filter(None, [answer.in_short, *answer.sentences, *cautions]))), end="\n\n")
    shown = metrics["metric"].str.fullmatch(r"auc|(partial_auc|specificity_at)[\d_.]+")
    print_metrics(metrics[shown & ~metrics["interpolated"]])
    for verdict in comparison.verdicts("auc", *measured, comparison.main):
        print(printable(verdict))
    if "sites.csv" in tables:
        _print_sites(tables["sites.csv"])
    print_formulas(result)


def print_formulas(result: "StudyResult") -> None:
    for label in result.evolved:
        print(printable(f"\n{label}, fitted on all cases: {result.fitted(label).formula_}"))


def _print_sites(sites: "pd.DataFrame") -> None:
    from biopsybench.figures.tables import estimates
    from biopsybench.prose import DECIMAL, SHARE

    styles = {"auc": DECIMAL, "sensitivity": SHARE, "specificity": SHARE}
    shown = sites[["site", "model", "n"]].assign(**{name: estimates(sites, name, styles[name]) for name in styles})
    print(printable(f"\n{shown.to_string(index=False)}"))


def print_metrics(metrics: "pd.DataFrame") -> None:
    """Print a row for each model and a column for each metric, given a table shaped like metrics.csv."""
    from biopsybench.evaluation.estimate import Estimate

    cells = [Estimate("", *row).text() for row in metrics[["value", "lower", "upper"]].itertuples(index=False)]
    table = metrics.assign(cell=cells).pivot(index="model", columns="metric", values="cell")
    table = table.reindex(index=metrics["model"].unique(), columns=metrics["metric"].unique()).fillna("-")
    table.insert(0, "n", metrics.groupby("model")["n"].first())
    print(printable(table.rename_axis(index=None, columns="model").to_string()))
    print("Brackets hold 95% intervals.", end="\n\n")
