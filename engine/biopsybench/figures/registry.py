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


def draw_charts(comparison: "Comparison", models: tuple[str, ...], ask: Ask = _at_once) -> list[Drawn]:
    """Draw each figure for those of the models that it suits."""
    drawn = []
    for chart in (resolve_name(f"biopsybench.{entry}") for entry in _ENTRIES):
        if suited := tuple(
            each for each in models if each in comparison.probabilities or not chart.needs_probabilities
        ):
            caption = chart.caption.format(model=suited[0])
            drawn.append(Drawn(chart.name, chart.title, caption, chart.draw(comparison, suited, ask)))
    return drawn
