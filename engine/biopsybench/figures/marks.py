"""The traces that the comparison figures are made of: lines, bands and points with intervals."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.prose import capital


def line(model: str, colour: str, x: pd.Series, y: pd.Series, hover: str, **more: Any) -> go.Scatter:
    return go.Scatter(
        x=x.to_numpy(),
        y=y.to_numpy(),
        name=style.text(model),
        legendgroup=model,
        line={"color": colour, "dash": style.dash(model), "width": 2.2},
        hovertemplate=hover,
        **{"mode": "lines", **more},
    )


def band(
    model: str, colour: str, along: pd.Series, lower: pd.Series, upper: pd.Series, upright: bool = True
) -> go.Scatter:
    """Shade between two limits, which lie above and below `along`, or else to its left and right."""
    known = (lower.notna() & upper.notna()).to_numpy()
    places = np.r_[along[known], along[known][::-1]]
    limits = np.r_[lower[known], upper[known][::-1]]
    return go.Scatter(
        x=places if upright else limits,
        y=limits if upright else places,
        legendgroup=model,
        showlegend=False,
        mode="lines",
        fill="toself",
        fillcolor=style.faint(colour, 0.13),
        line={"width": 0},
        hoverinfo="skip",
    )


def whiskers(table: pd.DataFrame, name: str, colour: str, mirrored: bool = False) -> dict[str, Any]:
    """Return error bars from the columns `name`, `name_lower` and `name_upper`. Mirror them to draw 1 − value."""
    value, lower, upper = (table[name + end].to_numpy(float) for end in ("", "_lower", "_upper"))
    below, above = (value - lower).clip(min=0), (upper - value).clip(min=0)
    if mirrored:
        below, above = above, below
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.3, "width": 3}


def diagonal(figure: go.Figure, top: float = 1.0) -> None:
    figure.add_shape(type="line", x0=0, y0=0, x1=top, y1=top, line={"color": style.NEUTRAL, "width": 1, "dash": "dot"})


def capitalised(words: str) -> str:
    return style.text(capital(words))
