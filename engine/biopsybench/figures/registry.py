"""The figures that stand alone, each with its caption. Compare's Usefulness tab and the report draw them all."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from biopsybench.evaluation.comparison import Comparison

_ENTRIES = [
    "figures.usefulness:CALIBRATION",
    "figures.usefulness:DECISION_CURVE",
    "figures.roc:PRECISION_RECALL",
    "figures.usefulness:DISTRIBUTION",
]

# Calls one of a comparison's methods. A page's may leave out intervals that are still pending.
Ask = Callable[..., Any]


class Chart(NamedTuple):
    name: str
    title: str
    caption: str
    """`{model}` stands for the first of the models drawn."""
    draw: Callable[["Comparison", tuple[str, ...], Ask], "go.Figure"]
    needs_probabilities: bool = False


class Drawn(NamedTuple):
    name: str
    title: str
    caption: str
    figure: "go.Figure"


def _at_once(method: Callable[..., Any], *arguments: Any) -> Any:
    return method(*arguments)


def draw_charts(
    comparison: "Comparison", models: tuple[str, ...], ask: Ask = _at_once, which: slice = slice(None)
) -> list[Drawn]:
    """Draw the figures that suit any of the models, or a slice of them, each for the models that it suits."""
    probabilities = tuple(each for each in models if each in comparison.probabilities)
    charts = (resolve_name(f"biopsybench.{entry}") for entry in _ENTRIES)
    suited = [(chart, drawn) for chart in charts if (drawn := probabilities if chart.needs_probabilities else models)]
    return [
        Drawn(chart.name, chart.title, chart.caption.format(model=drawn[0]), chart.draw(comparison, drawn, ask))
        for chart, drawn in suited[which]
    ]
