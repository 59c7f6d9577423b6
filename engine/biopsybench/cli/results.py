"""The result files and the printed summary, for every command that judges scores."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from biopsybench.cli.options import printable, say
from biopsybench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from biopsybench.evaluation.comparison import Comparison
    from biopsybench.evaluation.rule import Rule


def check_out(out: Path) -> None:
    """Refuse a folder that cannot take the results, before any time is spent on them."""
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so the results cannot go in {out}. Give --out a folder.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Nothing can be written in {nearest}: {error.strerror}. Give --out another folder.") from None


def write_results(
    comparison: "Comparison",
    out: Path,
    rule: "Rule | None" = None,
    sensitivities: tuple[float, float] = (0.9, 1.0),
    target: float = 0.95,
) -> None:
    from biopsybench.evaluation.rule import HEADLINE

    tables = comparison.files(rule or HEADLINE, sensitivities, target)
    answer = comparison.headline(rule or HEADLINE)
    write_tables(tables, out)
    if "birads.csv" not in tables:
        # One left by an earlier run would pass for a result of this one.
        (out / "birads.csv").unlink(missing_ok=True)
    for note in comparison.notes():
        say(note)
    print(printable("\n".join([*answer.sentences, *answer.cautions])), end="\n\n")
    metrics = comparison.metrics(sensitivities, target, assessed=True)
    # The first, second and fifth of each model's metrics: AUC, partial AUC and achievable specificity.
    shown = metrics["metric"].isin(metrics["metric"].iloc[[0, 1, 4]]) & ~metrics["interpolated"]
    print_metrics(metrics[shown])
    say(f"Wrote {', '.join(tables)} in {out}.")


def write_tables(tables: "dict[str, pd.DataFrame]", out: Path) -> None:
    """Write all the files or none, so that a full disk cannot leave half of one run beside half of another."""
    from biopsybench.tables.export import to_csv

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as draft:
        for name, table in tables.items():
            Path(draft, name).write_bytes(to_csv(table))
        for name in tables:
            Path(draft, name).replace(out / name)


def print_metrics(metrics: "pd.DataFrame") -> None:
    """Print a row for each model and a column for each metric, given a table shaped like metrics.csv."""
    from biopsybench.evaluation.estimate import Estimate

    cells = [Estimate("", *row).text() for row in metrics[["value", "lower", "upper"]].itertuples(index=False)]
    table = metrics.assign(cell=cells).pivot(index="model", columns="metric", values="cell")
    table = table.reindex(index=metrics["model"].unique(), columns=metrics["metric"].unique()).fillna("-")
    table.insert(0, "n", metrics.groupby("model")["n"].first())
    print(printable(table.rename_axis(index=None, columns="model").to_string()))
