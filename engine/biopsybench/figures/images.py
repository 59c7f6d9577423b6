"""The checks that the image papers left out, as people read them."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from biopsybench.evaluation.intervals import percentile
from biopsybench.figures import style
from biopsybench.figures.tables import count_headings, estimates
from biopsybench.imaging.honesty import EACH_CLASS, Swing
from biopsybench.tables.schema import Words


def lesion_types_table(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Lay out `honesty.by_lesion_type`."""

    def counted(hits: str, misses: str, share: str) -> list[str]:
        rows = zip(table[hits], table[hits] + table[misses], estimates(table, share, ".0%"), strict=True)
        return [f"{round(found, 1):g} of {total:,.0f}: {text}" for found, total, text in rows]

    headings = count_headings(words)
    return pd.DataFrame(
        {
            "Model": table["model"].tolist(),
            "Type": table["group"].tolist(),
            f"{headings['tp']} (sensitivity)": counted("tp", "fn", "sensitivity"),
            f"{headings['tn']} (specificity)": counted("tn", "fp", "specificity"),
            "AUC": estimates(table, "auc", ".2f"),
        }
    )


def swing_figure(swings: Sequence[Swing]) -> go.Figure:
    """Show how far a 20-case test can stray from the figure on all the held-out cases."""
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
    return figure.update_layout(
        xaxis_range=[0, 1.02], yaxis_autorange="reversed", legend={"xref": "container", "y": 0, "yref": "container"}
    )
