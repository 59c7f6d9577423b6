"""The live fitness curve of a running fit."""

from collections.abc import Sequence

import plotly.graph_objects as go

from biopsybench.figures import style


def fitness_figure(model: str, generations: Sequence[int], fitness: Sequence[Sequence[float | None]]) -> go.Figure:
    """Draw a line per island, given each generation's best fitness on each."""
    islands = list(zip(*fitness, strict=False))
    title = style.text(model) + (f", a line for each of {len(islands)} islands" if len(islands) > 1 else "")
    figure = style.figure("Generation", "Best fitness on training rows", height=260, showlegend=False)
    for number, values in enumerate(islands, 1):
        colour = style.PALETTE[number - 1] if 1 < len(islands) <= len(style.PALETTE) else style.colour(model)
        figure.add_scatter(
            x=list(generations), y=values, mode="lines", name=f"Island {number}", line={"color": colour, "shape": "hv"}
        )
    return figure.update_layout(title={"text": title, "font": {"size": 14}})
