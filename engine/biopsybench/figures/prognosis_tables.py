"""A prognosis study's tables as people read them. Cells are raw text."""

from collections.abc import Sequence

import pandas as pd

from biopsybench.figures.tables import estimates, p_values
from biopsybench.prognosis.wording import metric_label
from biopsybench.prognosis.years import years_text
from biopsybench.prose import DECIMAL, capital
from biopsybench.studies.omissions import Omission
from biopsybench.tables.schema import Words


def metrics_table(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return a row per model and a column per metric. With repeats, their range follows the interval."""
    cells: dict[str, dict[str, str]] = {}
    for row, text in zip(metrics.itertuples(), estimates(metrics, "value", DECIMAL), strict=True):
        spread = f"; repeats {row.repeat_min:.3f} to {row.repeat_max:.3f}" if row.repeat_max > row.repeat_min else ""
        cells.setdefault(row.model, {"Model": row.model})[metric_label(row.metric)] = text + spread
    return pd.DataFrame(cells.values()).fillna("no curve")


def outcomes_table(groups: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Lay out groups.csv."""
    return pd.DataFrame(
        {
            "Model": groups["model"].mask(groups["model"].duplicated(), ""),
            "Prognosis": groups["group"].str.removesuffix(" prognosis"),
            "Patients": groups["n"].map("{:,}".format),
            f"{capital(words.positive_plural)}, in all": groups["events"].map("{:,}".format),
            f"{capital(words.negative)} after {years_text(groups['years'].iloc[0])}": estimates(groups, "free", ".0%"),
            "Log-rank p": p_values(groups["log_rank_p"].mask(groups["model"].duplicated())),
        }
    )


def predicted_table(curves: pd.DataFrame, model: str, years: int) -> pd.DataFrame:
    """Lay out one model's rows of curves.csv, for one year."""
    own = curves[(curves["model"] == model) & (curves["years"] == years)]
    return pd.DataFrame(
        {
            "Group": own["group"],
            "Patients": own["n"].map("{:,}".format),
            f"Predicted at {years_text(years)}": own["predicted"].map("{:.0%}".format),
            "Observed": estimates(own, "free", ".0%"),
        }
    )


def omissions_table(omissions: Sequence[Omission]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Model": each.model,
            "Left out": each.what,
            "Concordance with": each.whole.text(),
            "Without": each.without.text(),
            "Lost": each.loss.text(),
        }
        for each in omissions
    )
    if table["Left out"].nunique() == 1:
        del table["Left out"]
    return table.assign(**{"p, Holm-adjusted": p_values(pd.Series([each.p_adjusted for each in omissions]))})


def sites_table(sites: pd.DataFrame) -> pd.DataFrame:
    """Lay out `PrognosisComparison.by_site`."""
    shown = {"Site": sites["site"].tolist(), "Model": sites["model"].tolist()}
    shown |= {"Patients": [f"{n:,}" for n in sites["n"]], "Concordance": estimates(sites, "value", DECIMAL)}
    return pd.DataFrame(shown)
