"""Whether the risks can be believed and acted on: calibration, decision curves and risk distributions."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.evaluation.phrases import Headings
from biopsybench.figures import style
from biopsybench.figures.marks import band, diagonal, line, whiskers
from biopsybench.figures.registry import Chart
from biopsybench.tables.schema import Words


def calibration_figure(bins: pd.DataFrame, words: Words) -> go.Figure:
    """Each point holds about as many cases as the next, so their spacing shows the scores' distribution."""
    figure = style.figure("Predicted risk", f"Share that was {style.text(words.positive)}")
    diagonal(figure)
    colours = style.colours(bins["model"].unique())
    hover = "Predicted %{x:.1%}, observed %{y:.1%}, in %{customdata:,.0f} cases"
    for model, points in bins.groupby("model", sort=False):
        x, colour = points["predicted"], colours[model]
        figure.add_trace(band(model, colour, x, points["observed_lower"], points["observed_upper"]))
        figure.add_trace(
            line(model, colour, x, points["observed"], hover, mode="lines+markers", customdata=points["n"])
        )
    figure.update_xaxes(range=[-0.02, 1.02], tickformat=".0%")
    return figure.update_yaxes(range=[-0.02, 1.02], tickformat=".0%")


def decision_figure(curves: pd.DataFrame, words: Words, up_to: float = 0.5) -> go.Figure:
    figure = style.figure(f"Risk at which a {style.text(words.procedure)} is worth it", "Net benefit")
    curves = curves[curves["threshold"] <= up_to]
    colours = style.colours(curves["model"][curves["kind"].isin(["model", "reader"])].unique())
    for (kind, model), curve in curves.groupby(["kind", "model"], sort=False):
        x, colour = curve["threshold"], colours.get(model, style.NEUTRAL)
        if kind in ("model", "reader"):
            figure.add_trace(band(model, colour, x, curve["net_benefit_lower"], curve["net_benefit_upper"]))
        hover = "At %{x:.0%}: net benefit %{y:.3f}, %{customdata:.1f} avoided per 100"
        figure.add_trace(line(model, colour, x, curve["net_benefit"], hover, customdata=curve["avoided"]))
        if kind in ("all", "none"):
            figure.data[-1].line.update(width=1.3, dash="solid" if kind == "all" else "dot")
    top = max(curves["net_benefit"].max(), 0.01)
    figure.update_xaxes(tickformat=".0%")
    return figure.update_yaxes(range=[-0.1 * top, 1.15 * top])


def distribution_figure(bins: pd.DataFrame, probabilities: bool) -> go.Figure:
    """Draw one model's scores, with the two outcomes back to back."""
    figure = style.figure("Predicted risk" if probabilities else "Score", "Cases", barmode="relative", bargap=0.05)
    for (truth, outcome), bars in bins.groupby(["truth", "outcome"]):
        figure.add_bar(
            x=(bars["left"] + bars["right"]) / 2,
            y=bars["count"] * (1 if truth else -1),
            customdata=bars["count"],
            name=style.text(outcome),
            marker_color=style.POSITIVE if truth else style.NEGATIVE,
            hovertemplate="%{customdata:,.0f} cases",
        )
    # Both halves are counts, so the lower one is labelled without its sign.
    reach = max(float(bins["count"].max()), 2.0)
    step = float(f"{reach / 2:.1g}")
    ticks = [step * place for place in range(-3, 4)]
    figure.update_yaxes(tickvals=ticks, ticktext=[f"{abs(tick):,.0f}" for tick in ticks])
    return figure.update_xaxes(tickformat=".0%" if probabilities else "")


def outcomes_figure(decisions: pd.DataFrame, words: Words) -> go.Figure:
    """Draw what each model and the reader would spare beside what they would miss."""
    figure = style.figure(height=110 + 38 * len(decisions), showlegend=False)
    colours = style.colours(decisions["model"])
    names = decisions["model"].map(style.text)
    if len(set(decisions.get("n", ()))) > 1:
        # Counts out of different totals cannot be read against each other without them.
        names += decisions["n"].map(" (of {:,.0f})".format)
    headings = Headings.of(words)
    titles = {"spared": style.text(headings.spared), "missed": style.text(headings.missed)}
    for (name, title), axis in zip(titles.items(), ("x", "x2"), strict=True):
        figure.add_bar(
            x=decisions[name],
            y=names,
            xaxis=axis,
            orientation="h",
            marker_color=[style.faint(colours[model], 0.55) for model in decisions["model"]],
            error_x=whiskers(decisions, name, style.NEUTRAL),
            hovertemplate="%{y}: %{x:,.0f}<extra></extra>",
        )
        span = {"domain": [0, 0.58] if axis == "x" else [0.66, 1], "rangemode": "tozero", "automargin": True}
        figure.update_layout({axis.replace("x", "xaxis"): {"title": {"text": title}, **span}})
    return figure.update_layout(yaxis={"autorange": "reversed", "type": "category"}, margin={"t": 10})


CALIBRATION = Chart(
    "calibration",
    "Calibration",
    "Risks that can be believed lie on the diagonal. Points hold equal numbers of cases, and bands are 95% intervals.",
    lambda comparison, models, ask: calibration_figure(ask(comparison.calibration, models), comparison.words),
    needs_probabilities=True,
)
DECISION_CURVE = Chart(
    "decision-curve",
    "Decision curves",
    "At the risk that one would act on, the highest line does the most good. Bands are 95% intervals.",
    lambda comparison, models, ask: decision_figure(ask(comparison.decision_curve, models), comparison.words),
    needs_probabilities=True,
)
DISTRIBUTION = Chart(
    "score-distribution",
    "Scores by outcome",
    "The less the two overlap, the better {model} separates them.",
    lambda comparison, models, ask: distribution_figure(
        comparison.risk_distribution(models[:1]), models[0] in comparison.probabilities
    ),
)
