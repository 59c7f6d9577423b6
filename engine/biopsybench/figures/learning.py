"""Held-out performance against the number of training cases."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.figures.marks import capitalised, line, whiskers


def learning_figure(curve: pd.DataFrame, model: str, measure: str, units: str) -> go.Figure:
    figure = style.figure(f"{capitalised(units)} trained on", f"Held-out {measure}", height=380, showlegend=False)
    colour = style.colour(model)
    limits = whiskers(curve.rename(columns={"lower": "value_lower", "upper": "value_upper"}), "value", colour)
    look = {"mode": "lines+markers", "error_y": limits, "marker": {"size": 8}}
    figure.add_trace(line(model, colour, curve["cases"], curve["value"], "%{x:,} cases: %{y:.3f}", **look))
    return figure.update_xaxes(rangemode="tozero")
