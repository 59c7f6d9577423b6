"""A network's nodes and links."""

from textwrap import shorten

import numpy as np
import plotly.graph_objects as go

from biopsybench.belief.network import Network
from biopsybench.figures import style


def graph_figure(network: Network) -> go.Figure:
    """Draw the diagnosis on the left and the clues in order on the right. Links between clues arch beside them."""
    places = {clue.name: place for place, clue in enumerate(network.clues)}
    count, links = len(places), [(places[clue.parent], places[clue.name]) for clue in network.clues if clue.parent]
    hidden = {"visible": False, "fixedrange": True}
    figure = style.figure(
        height=60 + 38 * count,
        showlegend=False,
        xaxis=hidden | {"range": [-0.3, 2.3]},
        yaxis=hidden | {"range": [count - 0.5, -0.5]},
    )

    def arrow(x: np.ndarray, y: np.ndarray, colour: str) -> None:
        head = {"symbol": "arrow", "angleref": "previous", "size": [0] * (len(x) - 1) + [11], "standoff": 6}
        figure.add_scatter(
            x=x, y=y, mode="lines+markers", marker=head, line_color=colour, line_width=1.3, hoverinfo="skip"
        )

    middle = (count - 1) / 2
    for place in range(count):
        arrow(np.array([0, 1]), np.array([middle, place]), style.faint(style.NEUTRAL, 0.45 if links else 1))
    turn = np.linspace(0, np.pi, 24)
    for parent, child in links:
        reach = 0.1 + 0.55 * abs(child - parent) / count
        arrow(1 - reach * np.sin(turn), parent + (child - parent) * (1 - np.cos(turn)) / 2, style.ACCENT)
    figure.add_scatter(
        x=[0, *[1] * count],
        y=[middle, *range(count)],
        mode="markers+text",
        marker={"size": [22, *[12] * count], "color": style.ACCENT},
        text=["<b>Diagnosis</b>", *(" " + style.text(shorten(clue.title, 40)) for clue in network.clues)],
        textposition=["top left", *["middle right"] * count],
        textfont_size=14,
        cliponaxis=False,
        hovertext=["benign, malignant", *(style.text(", ".join(clue.outcomes)) for clue in network.clues)],
        hoverinfo="text",
    )
    return figure.update_layout(margin_l=40, margin_t=10)
