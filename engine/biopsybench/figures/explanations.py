"""What a model makes of each input: its importance, its odds ratios and its effect on the risk."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.prose import capital
from biopsybench.tables.schema import Words

ROW_HEIGHT = 36
LABEL_WIDTH = 34


def importance_figure(importance: pd.DataFrame, model: str, measure: str = "AUC") -> go.Figure:
    drawn = style.figure(f"{capital(measure)} lost when the input is shuffled")
    estimates = importance[["loss", "lower", "upper"]].to_numpy()
    return add_estimates(drawn, importance["input"].tolist(), estimates, style.colour(model), 0, ".3f")


def ratio_figure(ratios: pd.DataFrame, ratio: str, model: str, title: str) -> go.Figure:
    drawn = style.figure(style.text(title))
    estimates = ratios[[ratio, "lower", "upper"]].to_numpy()
    narrow = np.nanmax(estimates) / np.nanmin(estimates) < 1000
    ticks = np.outer(10.0 ** np.arange(-6, 7), [1, 2, 5] if narrow else [1]).ravel()
    drawn.update_xaxes(type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])
    return add_estimates(drawn, ratios["change"].tolist(), estimates, style.colour(model), 1, ".2f")


def effect_figure(effect: pd.Series, model: str, words: Words) -> go.Figure:
    drawn = style.figure(style.text(effect.name), f"Mean risk of {style.text(words.positive_noun)}", height=340)
    look = {
        "y": effect.to_numpy(),
        "marker_color": style.colour(model),
        "hovertemplate": "%{x}: %{y:.0%}<extra></extra>",
    }
    if isinstance(effect.index, pd.CategoricalIndex):
        drawn.add_bar(x=[style.text(level) for level in effect.index], **look).update_xaxes(type="category")
    else:
        drawn.add_scatter(x=effect.index, mode="lines+markers", **look)
    return drawn.update_yaxes(range=[0, 1.02], tickformat=".0%")


def add_estimates(
    drawn: go.Figure, labels: Sequence[str], estimates: np.ndarray, colour: str, no_effect: float, digits: str
) -> go.Figure:
    """Draw a row for each (value, lower, upper), the first at the top."""
    value, lower, upper = estimates.T
    drawn.add_scatter(
        x=value,
        y=np.arange(len(value)),
        mode="markers",
        marker={"color": colour, "size": 10},
        error_x={"array": upper - value, "arrayminus": value - lower, "color": colour, "width": 0, "thickness": 2.5},
        hovertext=[
            f"{style.text(label)}<br>{row[0]:{digits}} ({row[1]:{digits}} to {row[2]:{digits}})"
            for label, row in zip(labels, estimates, strict=True)
        ],
        hoverinfo="text",
    )
    drawn.add_vline(no_effect, line={"color": style.NEUTRAL, "dash": "dot", "width": 1.5})
    wrapped = ["<br>".join(map(style.text, textwrap.wrap(label, LABEL_WIDTH, max_lines=2))) for label in labels]
    drawn.update_yaxes(tickvals=np.arange(len(labels)), ticktext=wrapped, range=[len(labels) - 0.5, -0.5])
    return drawn.update_layout(height=100 + ROW_HEIGHT * len(labels), showlegend=False)
