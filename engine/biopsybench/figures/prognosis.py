"""Curves of freedom from the event, predicted and observed, and the metrics that judge them."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import marks, style
from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.files import curves_table
from biopsybench.prognosis.groups import BAD, EVERYONE, GOOD, THIRDS, Groups, observed_curves, thirds
from biopsybench.prognosis.patient import Outlook
from biopsybench.prognosis.years import YEARS
from biopsybench.tables.schema import Words

# Halfway from the colour of one outcome to that of the other.
_BETWEEN = "#A25D7D"
LOOKS = {
    GOOD: (style.NEGATIVE, "solid"),
    BAD: (style.POSITIVE, "dash"),
    THIRDS[0]: (style.NEGATIVE, "solid"),
    THIRDS[1]: (_BETWEEN, "dashdot"),
    THIRDS[2]: (style.POSITIVE, "dash"),
    EVERYONE: (style.NEUTRAL, "solid"),
}
_HOVER = "%{y:.0%} at %{x:.1f} years"
_AT_RISK_ROW = 0.058


def groups_figure(comparison: PrognosisComparison, groups: Groups) -> go.Figure:
    """Draw good against bad prognosis as Kaplan–Meier curves, over the numbers at risk."""
    drawn = _observed(observed_curves(groups.members, _until(comparison)), comparison.words)
    line = {"color": style.NEUTRAL, "width": 1, "dash": "dot"}
    return drawn.add_shape(type="line", x0=groups.horizon, x1=groups.horizon, y0=0, y1=1, line=line)


def predicted_figure(comparison: PrognosisComparison) -> go.Figure:
    """Draw each model's mean held-out curve over the cohort's own."""
    drawn = _observed(observed_curves({EVERYONE: comparison.follow_up}, _until(comparison)), comparison.words)
    table, colours = curves_table(comparison), style.colours(comparison.models)
    for model, own in table[table["group"] == EVERYONE].groupby("model", sort=False):
        drawn.add_trace(marks.line(model, colours[model], own["years"], own["predicted"], _HOVER, mode="lines+markers"))
    return drawn


def thirds_figure(comparison: PrognosisComparison, model: str) -> go.Figure:
    """Draw what one model predicted for each third of its scores, as rings, over what happened to them."""
    members = {name: comparison.follow_up.among(chosen) for name, chosen in thirds(comparison, model).items()}
    drawn, table = _observed(observed_curves(members, _until(comparison)), comparison.words), curves_table(comparison)
    for name in members:
        own = table[(table["model"] == model) & (table["group"] == name)]
        drawn.add_scatter(
            x=own["years"],
            y=own["predicted"],
            mode="markers",
            marker={"color": LOOKS[name][0], "symbol": "circle-open", "size": 10, "line": {"width": 2}},
            name="Predicted",
            legendgroup=name,
            showlegend=False,
            hovertemplate=_HOVER,
        )
    return drawn


def over_time_figure(comparison: PrognosisComparison, metric: str) -> go.Figure:
    """Draw "auc" or "brier" at each horizon, with the main model's interval."""
    table, colours = comparison.over_time(metric), style.colours(comparison.models)
    title = "AUC (higher is better)" if metric == "auc" else "Brier score (lower is better)"
    drawn = style.figure("Years of follow-up", title, height=400, showlegend=True)
    for model, own in table.groupby("model", sort=False):
        if model == comparison.main:
            drawn.add_trace(marks.band(model, colours[model], own["years"], own["value_lower"], own["value_upper"]))
        hover = "%{y:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f}) at year %{x}"
        more = {"mode": "lines+markers", "customdata": own[["value_lower", "value_upper"]].to_numpy()}
        drawn.add_trace(marks.line(model, colours[model], own["years"], own["value"], hover, **more))
    if metric == "auc":
        drawn.add_hline(0.5, line={"color": style.NEUTRAL, "width": 1, "dash": "dot"})
    return drawn.update_xaxes(tickvals=comparison.horizons).update_yaxes(
        rangemode="tozero" if metric == "brier" else "normal"
    )


def patient_figure(outlook: Outlook, model: str, words: Words) -> go.Figure:
    """Draw her curve beside the training cohort's."""
    drawn = _observed(outlook.cohort.assign(group=EVERYONE), words, "linear")
    years, free = outlook.cohort["years"], pd.Series(outlook.free)
    hers = marks.line(model, style.colour(model), years, free, _HOVER, mode="lines+markers")
    return drawn.add_trace(hers.update(name=f"This patient, by {style.text(model)}", line={"width": 3}))


def _until(comparison: PrognosisComparison) -> float:
    return min(comparison.follow_up.reach, YEARS[-1])


def _observed(curves: pd.DataFrame, words: Words, shape: str = "hv") -> go.Figure:
    """Draw each group's curve and band, and below them how many of the group were still followed each year."""
    names, until = list(curves["group"].unique()), curves["years"].max()
    rows = _AT_RISK_ROW * (len(names) + 1)
    drawn = style.figure("Years of follow-up", marks.capitalised(words.negative), height=480, showlegend=True)
    for place, (name, own) in enumerate(curves.groupby("group", sort=False), 1):
        (colour, dash), yearly = LOOKS[name], own[own["years"] % 1 == 0]
        drawn.add_trace(marks.band(name, colour, own["years"], own["free_lower"], own["free_upper"]))
        line = marks.line(name, colour, own["years"], own["free"], _HOVER)
        drawn.add_trace(line.update(line={"dash": dash, "shape": shape}))
        drawn.add_scatter(
            x=yearly["years"],
            y=[place] * len(yearly),
            xaxis="x2",
            yaxis="y2",
            mode="text",
            text=[f"{count:,}" for count in yearly["at_risk"]],
            textfont={"size": 12},
            cliponaxis=False,
            showlegend=False,
            hoverinfo="skip",
        )
    span = [-0.04 * until, 1.03 * until]
    return drawn.update_layout(
        xaxis={"tickvals": list(range(int(until) + 1)), "range": span, "showgrid": False},
        yaxis={"domain": [rows + 0.12, 1], "range": [0, 1.02], "tickformat": ".0%"},
        xaxis2={"anchor": "y2", "matches": "x", "range": span, "visible": False},
        yaxis2={
            "anchor": "x2",
            "domain": [0, rows],
            "range": [len(names) + 0.6, -0.5],
            "tickvals": list(range(len(names) + 1)),
            "ticktext": ["<b>At risk</b>", *(name.removesuffix(" of risk") for name in names)],
            "automargin": True,
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    )
