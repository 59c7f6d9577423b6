"""ROC and precision–recall curves. The reader is drawn as points, since nothing between them is her reading."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.figures.marks import band, capitalised, diagonal, line, whiskers
from biopsybench.figures.registry import Chart
from biopsybench.tables.schema import Words


def roc_figure(
    curves: pd.DataFrame,
    words: Words,
    reader_points: pd.DataFrame | None = None,
    bands: pd.DataFrame | None = None,
    decisions: pd.DataFrame | None = None,
    shaded: tuple[float, float] = (0.9, 1.0),
    zoomed: bool = False,
) -> go.Figure:
    """Draw `Comparison.roc`, with any of its `reader_points`, `roc_band` and `decisions`."""
    figure = style.figure(
        f"{capitalised(words.negative)} {style.text(words.units)} flagged (1 − specificity)",
        f"{capitalised(words.positive_plural)} found (sensitivity)",
        height=520,
    )
    figure.add_shape(
        type="rect",
        x0=0,
        x1=1,
        y0=shaded[0],
        y1=shaded[1],
        fillcolor=style.faint(style.NEUTRAL, 0.14),
        line_width=0,
        layer="below",
    )
    diagonal(figure)
    colours = style.colours(curves["model"].unique())
    for model, limits in () if bands is None else bands.groupby("model", sort=False):
        sides = 1 - limits["specificity_upper"], 1 - limits["specificity_lower"]
        figure.add_trace(band(model, colours[model], limits["sensitivity"], *sides, upright=False))
    hover = "Found %{y:.1%}, flagged %{x:.1%}"
    for model, curve in curves.groupby("model", sort=False):
        scored = ", at a score of %{customdata:.3g}" if curve["threshold"].notna().any() else ""
        x, y = 1 - curve["specificity"], curve["sensitivity"]
        figure.add_trace(line(model, colours[model], x, y, hover + scored, customdata=curve["threshold"].to_numpy()))
    if decisions is not None:
        points = decisions[decisions["model"].isin(colours)]
        figure.add_scatter(
            x=1 - points["specificity"],
            y=points["sensitivity"],
            text=points["model"].map(style.text),
            name="at the threshold",
            mode="markers",
            showlegend=False,
            marker={"color": points["model"].map(colours), "size": 10, "line": {"color": "white", "width": 1}},
            hovertemplate="%{text}: " + hover,
        )
    if reader_points is not None:
        colour = style.colour(words.reader)
        figure.add_trace(
            _reader(reader_points, words, 1 - reader_points["specificity"], reader_points["sensitivity"], hover)
        )
        figure.data[-1].update(
            error_x=whiskers(reader_points, "specificity", colour, mirrored=True),
            error_y=whiskers(reader_points, "sensitivity", colour),
        )
    margin = (shaded[1] - shaded[0]) / 10
    figure.update_xaxes(range=[-0.02, 1.04], tickformat=".0%")
    figure.update_yaxes(range=[shaded[0] - margin, shaded[1] + margin] if zoomed else [-0.02, 1.03], tickformat=".0%")
    return figure


def precision_recall_figure(
    curves: pd.DataFrame, words: Words, prevalence: float, reader_points: pd.DataFrame | None = None
) -> go.Figure:
    figure = style.figure(
        f"{capitalised(words.positive_plural)} found (sensitivity)",
        f"{capitalised(words.positive_plural)} among the flagged (PPV)",
    )
    hover = "Found %{x:.1%}, PPV %{y:.1%}"
    colours = style.colours(curves["model"].unique())
    for model, curve in curves.groupby("model", sort=False):
        figure.add_trace(band(model, colours[model], curve["sensitivity"], curve["ppv_lower"], curve["ppv_upper"]))
        figure.add_trace(line(model, colours[model], curve["sensitivity"], curve["ppv"], hover))
    if reader_points is not None:
        figure.add_trace(_reader(reader_points, words, reader_points["sensitivity"], reader_points["ppv"], hover))
        figure.data[-1].update(error_y=whiskers(reader_points, "ppv", style.colour(words.reader)))
    figure.add_hline(
        prevalence,
        line={"color": style.NEUTRAL, "width": 1, "dash": "dot"},
        annotation_text="chance",
        annotation_position="bottom left",
    )
    # The reader's highest sensitivities are named to the right of 100%.
    figure.update_xaxes(range=[0, 1.04 if reader_points is None else 1.12], tickformat=".0%")
    return figure.update_yaxes(range=[0, 1.03], tickformat=".0%")


def _reader(points: pd.DataFrame, words: Words, x: pd.Series, y: pd.Series, hover: str) -> go.Scatter:
    return go.Scatter(
        x=x,
        y=y,
        name=style.text(words.reader),
        mode="markers+text",
        text=[f"≥ {style.text(category)}" for category in points["category"]],
        # The lowest categories crowd into one corner, and keep their names for the pointer.
        texttemplate=["%{text}" if named else " " for named in points["usual"] | (points["specificity"] > 0.05)],
        textposition="bottom right",
        marker={
            "color": style.colour(words.reader),
            "symbol": "diamond",
            "size": [14 if usual else 9 for usual in points["usual"]],
        },
        hovertemplate="Category %{text}: " + hover,
    )


PRECISION_RECALL = Chart(
    "precision-recall",
    "Precision–recall",
    "Unlike ROC, this depends on how common the outcome is in these data. Bands are 95% intervals.",
    lambda comparison, models, ask: precision_recall_figure(
        ask(comparison.precision_recall, models),
        comparison.words,
        comparison.prevalence().value,
        ask(comparison.reader_points) if comparison.reader else None,
    ),
)
