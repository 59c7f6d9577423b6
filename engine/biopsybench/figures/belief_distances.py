"""How far a series' cases lie from the benign code, as in the paper's figure 5."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.belief.series import DISTANCES, Series
from biopsybench.figures import style

_LOOKS = {"benign": (style.NEGATIVE, ""), "malignant": (style.POSITIVE, "/"), "no biopsy": (style.NEUTRAL, ".")}


def distance_counts(series: Series, distance: str) -> pd.DataFrame:
    """Count the cases at each distance (rows) by biopsy result (columns)."""
    return pd.crosstab(series.results[distance], series.results["biopsy"].fillna("no biopsy"))


def distance_figure(series: Series, distance: str) -> go.Figure:
    counts = distance_counts(series, distance)
    figure = style.figure(DISTANCES[distance], "Cases", height=300, showlegend=True)
    figure.update_xaxes(dtick=2, range=[-1, counts.index.max() + 1])
    for biopsy, column in counts.items():
        colour, pattern = _LOOKS[biopsy]
        marker = {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}}
        figure.add_bar(x=counts.index.tolist(), y=column.tolist(), name=biopsy.capitalize(), marker=marker)
    return figure.update_yaxes(dtick=1) if counts.to_numpy().max() < 6 else figure
