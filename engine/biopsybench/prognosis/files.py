"""The result files of a prognosis study."""

import numpy as np
import pandas as pd

from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.groups import EVEN_ODDS, EVERYONE, good_and_bad, thirds


def result_files(comparison: PrognosisComparison, horizon: float | None) -> dict[str, pd.DataFrame]:
    """The last two files need a horizon, and a model that gives curves."""
    tables = {
        "predictions.csv": comparison.predictions.astype({"event": int}),
        "metrics.csv": comparison.metrics(horizon),
        "pairs.csv": comparison.pairs(horizon),
    }
    if horizon is None or not comparison.curves:
        return tables
    return tables | {"groups.csv": groups_table(comparison, horizon), "curves.csv": curves_table(comparison)}


def groups_table(comparison: PrognosisComparison, horizon: float, cutoff: float = EVEN_ODDS) -> pd.DataFrame:
    """Return a row for each model's good and bad prognosis."""
    rows = []
    for model in comparison.curves:
        groups = good_and_bad(comparison, model, horizon, cutoff)
        for name, members in groups.members.items():
            counts = {"n": len(members.time), "events": int(members.event.sum())}
            outcome = {**groups.free(name).columns(), "log_rank_p": groups.p_value}
            rows.append({"model": model, "group": name, "years": horizon, **counts, **outcome})
    return pd.DataFrame(rows).assign(endpoint=comparison.words.endpoint)


def curves_table(comparison: PrognosisComparison) -> pd.DataFrame:
    """Return the observed and the mean `predicted` share free of the event each year: in all, and by third of risk."""
    parts = []
    for model, curves in comparison.curves.items():
        for name, chosen in {EVERYONE: np.ones(len(comparison.rows), bool), **thirds(comparison, model)}.items():
            seen = comparison.follow_up.among(chosen).curve(comparison.horizons)
            labels = pd.DataFrame({"model": model, "group": name, "n": chosen.sum()}, seen.index)
            parts.append(labels.join(seen).assign(predicted=curves[0, chosen, : len(seen)].mean(axis=0)))
    return pd.concat(parts, ignore_index=True).assign(endpoint=comparison.words.endpoint)
