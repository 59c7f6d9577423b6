"""The result files and the printed summary, for every command that judges scores."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from biopsybench.cli.options import listed, printable, say
from biopsybench.cli.output import write_tables
from biopsybench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from biopsybench.evaluation.comparison import Comparison
    from biopsybench.evaluation.rule import Rule


@dataclasses.dataclass(frozen=True)
class Judging:
    sensitivity: Annotated[
        float | None, typer.Option(help="The target, such as 0.95. Default: the reader's own, or 0.98 without one.")
    ] = None
    partial_auc: Annotated[str, typer.Option(metavar="FROM,TO", help="Its range of sensitivity.")] = "0.9,1"
    zero_positive: Annotated[bool, typer.Option("--zero-positive", help="Count BI-RADS 0 as sent to biopsy.")] = False

    def __post_init__(self) -> None:
        """Refuse a bad option before any training."""
        self.metrics()

    def rule(self, thresholds: float | Mapping[str, float] | None = None) -> "Rule":
        from biopsybench.evaluation.rule import Rule

        return Rule(self.sensitivity, thresholds)

    def metrics(self) -> tuple[tuple[float, float], float]:
        """Return the range for the partial AUC, and the sensitivity at which specificity is read."""
        from biopsybench.evaluation.rule import PUBLISHED_SENSITIVITY, check_range

        try:
            low, high = map(float, listed(self.partial_auc))
        except ValueError:
            raise InputError(f"--partial-auc cannot be '{self.partial_auc}'. Give two numbers, as in 0.9,1.") from None
        check_range(low, high)
        return (low, high), self.rule().sensitivity or PUBLISHED_SENSITIVITY


def write_results(
    comparison: "Comparison", out: Path, rule: "Rule | None" = None, judging: Judging | None = None
) -> None:
    judging = judging or Judging()
    rule, (sensitivities, target) = rule or judging.rule(), judging.metrics()
    tables, answer = comparison.files(rule, sensitivities, target), comparison.headline(rule)
    write_tables(tables, out)
    for name in {"birads.csv", "sites.csv"} - tables.keys():
        # One left by an earlier run would pass for a result of this one.
        (out / name).unlink(missing_ok=True)
    for note in (notes := comparison.notes()):
        say(f"Note: {note}")
    cautions = [each for each in answer.cautions if each not in notes]
    print(printable("\n".join([*answer.sentences, *cautions])), end="\n\n")
    metrics = comparison.metrics(sensitivities, target, assessed=True)
    shown = metrics["metric"].str.fullmatch(r"auc|(partial_auc|specificity_at)[\d_.]+")
    print_metrics(metrics[shown & ~metrics["interpolated"]])
    for verdict in comparison.verdicts("auc", sensitivities, target, comparison.main):
        print(printable(verdict))
    if "sites.csv" in tables:
        print_sites(tables["sites.csv"])
    say(f"Wrote {', '.join(tables)} in {out}.")


def print_sites(sites: "pd.DataFrame") -> None:
    from biopsybench.figures.tables import DECIMAL, SHARE, estimates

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
