"""One look for every figure: a model keeps its colour, line style and marker everywhere."""

import html
import zlib
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's palette, then Tol's muted one; both stay distinct with colour blindness.
_COLOURS = {
    "gp": "#0072B2",
    "dgp": "#009E73",
    "logistic": "#E69F00",
    "forest": "#CC79A7",
    "boosting": "#56B4E9",
    "svm": "#7F6FD0",
    "c45": "#999933",
    "ann": "#AA4499",
    "cbr": "#44AA99",
    "msmt": "#CC6677",
    "belief_network": "#A6761D",
    "entropy_network": "#6699CC",
    "single_stage": "#117733",
    "two_stage": "#B0457A",
    "cox": "#E69F00",
    "survival_network": "#009E73",
    "recurrence_surface": "#CC79A7",
    "kaplan_meier": "#888888",
    "radiologist": "#D55E00",
    "cytologist": "#D55E00",
}
PALETTE = list(dict.fromkeys(_COLOURS.values()))[:14]
_DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"]
_SYMBOLS = ["circle", "square", "triangle-up", "triangle-down", "cross", "x", "star"]
_READERS = ("radiologist", "cytologist")

# The outcomes have colours that no model or reader has.
POSITIVE = "#D62757"
NEGATIVE = "#6E93A3"
NEUTRAL = "#888888"
ACCENT = "#2B8FAD"


def _place(model: str) -> int:
    return list(_COLOURS).index(model) if model in _COLOURS else zlib.crc32(model.encode())


def colour(model: str) -> str:
    return _COLOURS.get(model) or PALETTE[_place(model) % len(PALETTE)]


def colours(models: Iterable[str]) -> dict[str, str]:
    """Return each model's colour, moving a model with a name of the user's own off one that is taken."""
    chosen = {model: _COLOURS.get(model, "") for model in models}
    for model in [model for model, fixed in chosen.items() if not fixed]:
        free = [each for each in PALETTE if each not in chosen.values()]
        chosen[model] = colour(model) if colour(model) in free or not free else free[0]
    return chosen


def dash(model: str) -> str:
    return _DASHES[_place(model) % len(_DASHES)]


def symbol(model: str) -> str:
    return "diamond" if model in _READERS else _SYMBOLS[_place(model) % len(_SYMBOLS)]


def faint(hex_colour: str, opacity: float = 0.18) -> str:
    """Return a see-through version of a colour, for bands and shading."""
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(value: object) -> str:
    """Keep users' text as text: Plotly reads HTML in labels, and `%{…}` in hover templates."""
    return html.escape(str(value), quote=False).replace("%{", "&#37;{")


def figure(x_title: str = "", y_title: str = "", **layout: Any) -> go.Figure:
    """Return an empty figure with the legend above it. The page or the report supplies the theme."""
    drawn = go.Figure(
        layout={
            "template": "none",
            "height": 420,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "xaxis": {"title": {"text": x_title}, "automargin": True, "zeroline": False},
            "yaxis": {"title": {"text": y_title}, "automargin": True, "zeroline": False},
        }
    )
    return drawn.update_layout(**layout) if layout else drawn
