"""One patient's risk: as a hundred figures, finding by finding, and among the past cases."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from biopsybench.figures import style
from biopsybench.figures.densities import densities_figure
from biopsybench.figures.explanations import LABEL_WIDTH, ROW_HEIGHT, effect_figure
from biopsybench.frozen.held_out import HeldOut, drawn_log_odds
from biopsybench.frozen.patient import grey_zone

if TYPE_CHECKING:
    from biopsybench.tables.schema import Words

_TURN = np.linspace(0, 2 * np.pi, 13)
_HEAD = np.column_stack([0.15 * np.cos(_TURN), 0.3 + 0.15 * np.sin(_TURN)])
_BODY = np.array([(-0.12, 0.11), (0.12, 0.11), (0.29, -0.42), (-0.29, -0.42), (-0.12, 0.11)])
# A gap ends one outline and starts the next.
_PERSON = np.vstack([_HEAD, [np.nan] * 2, _BODY, [np.nan] * 2])
_RISK_TICKS = np.array([0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999])


def hundred_figure(count: int, marked: str, rest: str) -> go.Figure:
    """Draw 100 people, of whom the first `count` are solid and the rest are pale."""
    drawn = style.figure(height=340, margin={"l": 0, "r": 0, "t": 0, "b": 0})
    places = np.column_stack([np.arange(100) % 10, -(np.arange(100) // 10)])
    groups = [
        (marked, places[:count], style.POSITIVE, style.POSITIVE),
        (rest, places[count:], style.NEUTRAL, style.faint(style.NEUTRAL, 0.15)),
    ]
    for label, people, edge, fill in groups:
        x, y = (people[:, None] + _PERSON).reshape(-1, 2).round(3).T
        look = {"mode": "lines", "fill": "toself", "fillcolor": fill, "line": {"color": edge, "width": 0.8}}
        drawn.add_scatter(x=x, y=y, name=f"{len(people)} {style.text(label)}", hoverinfo="skip", **look)
    hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
    return drawn.update_layout(
        xaxis={"range": [-0.5, 9.5], **hidden},
        yaxis={"range": [-9.5, 0.5], "scaleanchor": "x", **hidden},
        legend={"x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
        showlegend=True,
        modebar={"remove": ["toImage"]},
    )


def drivers_figure(added: pd.Series) -> go.Figure:
    """Draw what each finding, as the index words it, adds to the risk."""
    points, places = 100 * added.to_numpy(), np.arange(len(added))
    drawn = style.figure("Percentage points added to the risk", height=100 + ROW_HEIGHT * len(added))
    drawn.add_bar(
        x=points,
        y=places,
        orientation="h",
        marker_color=[style.POSITIVE if each > 0 else style.NEGATIVE for each in points],
        text=[f"{each:+.0f}" if abs(each) >= 10 else f"{each:+z.1f}" for each in points],
        textposition="outside",
        hoverinfo="skip",
    )
    drawn.add_vline(0, line={"color": style.NEUTRAL, "width": 1})
    labels = ["<br>".join(map(style.text, textwrap.wrap(each, LABEL_WIDTH, max_lines=2))) for each in added.index]
    reach = max(1.2 * np.abs(points).max(initial=0), 1)
    drawn.update_xaxes(range=[-reach, reach])
    return drawn.update_yaxes(tickvals=places, ticktext=labels, range=[len(added) - 0.5, -0.5], showgrid=False)


def what_if_figure(risks: pd.Series, hers: object, model: str, words: "Words") -> go.Figure:
    drawn = effect_figure(risks, model, words).update_yaxes(title_text="Her risk")
    if hers in risks.index:
        place = risks.index.get_loc(hers) if isinstance(risks.index, pd.CategoricalIndex) else hers
        side = 1 if risks[hers] > 0.8 else -1
        drawn.add_annotation(x=place, y=risks[hers], text="As entered", ax=0, ay=36 * side, arrowcolor=style.NEUTRAL)
    return drawn


def among_cases_figure(held_out: HeldOut, risk: float, words: "Words") -> go.Figure:
    drawn = densities_figure(held_out.densities, words, float(drawn_log_odds(risk)))
    if zone := grey_zone(held_out):
        look = {"fillcolor": style.faint(style.NEUTRAL, 0.25), "line_width": 0, "layer": "below", "showlegend": True}
        drawn.add_shape(type="rect", x0=zone[0], x1=zone[1], y0=0, y1=1, yref="paper", name="Grey zone", **look)
    ticks = {"tickvals": logit(_RISK_TICKS), "ticktext": [f"{100 * each:g}%" for each in _RISK_TICKS]}
    return drawn.update_layout(
        xaxis={"title_text": "The model's risk", **ticks},
        yaxis2_title_text=f"Share {style.text(words.positive)}",
        hovermode="closest",
    )
