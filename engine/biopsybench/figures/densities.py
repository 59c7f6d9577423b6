"""Xcyt's picture: the two outcomes' densities along the distance from the plane, and the probability they give."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.tables.schema import Words

if TYPE_CHECKING:
    from biopsybench.models.parzen import Densities

# A few far-off cases would otherwise squeeze the overlap, which is what matters, into a sliver.
TAIL_LEFT_OUT = 0.01


def densities_figure(densities: "Densities", words: Words, distance: float | None = None) -> go.Figure:
    """Draw the densities above and the probability below, with a line for one case if its distance is given."""
    grid, negative, positive = densities.grid, np.exp(densities.log_negative), np.exp(densities.log_positive)
    drawn = style.figure("Distance from the plane", "Share of the cases", height=460, hovermode="x unified")
    for word, density, colour, dash in (
        (words.negative, negative, style.NEGATIVE, "dash"),
        (words.positive, positive, style.POSITIVE, "solid"),
    ):
        look = {"line": {"color": colour, "dash": dash}, "fill": "tozeroy", "fillcolor": style.faint(colour)}
        drawn.add_scatter(x=grid, y=density, name=style.text(word).capitalize(), hoverinfo="skip", **look)
    drawn.add_scatter(
        x=grid,
        y=densities.risk(grid),
        yaxis="y2",
        line={"color": style.NEUTRAL},
        showlegend=False,
        hovertemplate=f"%{{y:.1%}} {style.text(words.positive)}<extra></extra>",
    )
    shares = (negative + positive).cumsum() / (negative + positive).sum()
    low, high = grid[shares.searchsorted([TAIL_LEFT_OUT, 1 - TAIL_LEFT_OUT])]
    if distance is not None:
        low, high = min(low, distance), max(high, distance)
        line = {"color": style.ACCENT, "width": 3}
        drawn.add_shape(
            type="line",
            x0=distance,
            x1=distance,
            y0=0,
            y1=1,
            yref="paper",
            line=line,
            showlegend=True,
            name="This case",
        )
    margin = 0.05 * (high - low)
    return drawn.update_layout(
        xaxis={"range": [low - margin, high + margin], "anchor": "y2", "hoverformat": ".2f"},
        yaxis={"domain": [0.38, 1], "showticklabels": False, "showgrid": False, "rangemode": "tozero"},
        yaxis2={
            "domain": [0, 0.3],
            "range": [-0.03, 1.03],
            "tickformat": ".0%",
            "tickvals": [0, 0.5, 1],
            "title": {"text": "Probability"},
            "automargin": True,
        },
    )
