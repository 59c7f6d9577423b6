"""Results by the reader's category, or by any other group."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.figures.marks import capitalised, whiskers
from biopsybench.tables.schema import Words


def grouped_figure(
    table: pd.DataFrame, group: str, measure: str, titles: tuple[str, str], percent: bool = True
) -> go.Figure:
    """Draw a measure with its interval for each model, side by side within each group. The titles are plain text."""
    figure = style.figure(*map(style.text, titles), height=360, scattermode="group", scattergap=0.5, showlegend=True)
    colours, shown = style.colours(table["model"].unique()), ".0%" if percent else ".2f"
    for model, points in table.groupby("model", sort=False):
        figure.add_scatter(
            x=[style.text(each) for each in points[group]],
            y=points[measure].to_numpy(),
            name=style.text(model),
            mode="markers",
            marker={"color": colours[model], "size": 9, "symbol": style.symbol(model)},
            error_y=whiskers(points, measure, colours[model]),
            hovertemplate=f"%{{x}}: %{{y:{shown}}}",
        )
    order = [style.text(each) for each in table[group].astype(str).unique()]
    figure.update_xaxes(type="category", categoryorder="array", categoryarray=order)
    return figure.update_yaxes(range=[-0.04, 1.04], tickformat=shown)


def category_rates_figure(rates: pd.DataFrame, words: Words) -> go.Figure:
    figure = style.figure("Category", f"{capitalised(words.positive)} share", height=360, showlegend=True)
    categories = rates["category"].astype(str).map(style.text)
    if rates["expected_upper"].notna().any():
        figure.add_bar(
            x=categories,
            base=rates["expected_lower"],
            # A range of about nothing still needs a visible bar.
            y=(rates["expected_upper"] - rates["expected_lower"]).clip(lower=0.006),
            name="expected by BI-RADS",
            marker_color=style.faint(style.NEUTRAL, 0.35),
            width=0.45,
            hoverinfo="skip",
        )
    colour = style.colour(words.reader)
    figure.add_scatter(
        x=categories,
        y=rates["rate"],
        name="observed",
        mode="markers",
        marker={"color": colour, "size": 11, "symbol": "diamond"},
        error_y=whiskers(rates, "rate", colour),
        hovertemplate="%{x}: %{y:.1%}",
    )
    figure.update_xaxes(type="category")
    return figure.update_yaxes(range=[-0.04, 1.04], tickformat=".0%")
