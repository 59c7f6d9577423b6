"""How far a 20-case test can stray from the figure on all the held-out cases."""

from collections.abc import Sequence

import plotly.graph_objects as go

from biopsybench.evaluation.intervals import percentile
from biopsybench.figures import style
from biopsybench.imaging.honesty import EACH_CLASS, Swing


def swing_figure(swings: Sequence[Swing]) -> go.Figure:
    figure = style.figure("AUC (0.5 is guessing, 1 is perfect)", height=150 + 42 * len(swings))
    names = [style.text(swing.model) for swing in swings]
    colours = list(style.colours([swing.model for swing in swings]).values())
    ranges = [tuple(map(float, percentile(swing.aucs))) for swing in swings]
    figure.add_bar(
        y=names,
        base=[low for low, _ in ranges],
        x=[high - low for low, high in ranges],
        customdata=ranges,
        orientation="h",
        width=0.6,
        marker_color=style.faint(style.NEUTRAL, 0.3),
        name=f"95% of tests on {2 * EACH_CLASS} cases",
        hovertemplate="%{customdata[0]:.2f} to %{customdata[1]:.2f}<extra></extra>",
    )
    aucs = [swing.auc for swing in swings]
    figure.add_scatter(
        y=names,
        x=[auc.value for auc in aucs],
        error_x={
            "array": [auc.upper - auc.value for auc in aucs],
            "arrayminus": [auc.value - auc.lower for auc in aucs],
            "color": style.NEUTRAL,
        },
        mode="markers",
        marker={"color": colours, "size": 12},
        name="All held-out cases, with 95% interval",
        hovertext=[auc.text(".2f") for auc in aucs],
        hoverinfo="text",
    )
    figure.add_vline(0.5, line={"dash": "dot", "color": style.NEUTRAL, "width": 1})
    return figure.update_layout(xaxis_range=[0, 1.02], yaxis_autorange="reversed")
