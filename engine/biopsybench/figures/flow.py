"""The flow of cases through a study."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from biopsybench.figures import style

_LETTERS_A_LINE = 46
_MOST_LINES = 6


class Stage(NamedTuple):
    remaining: str
    leaving: Sequence[str] = ()
    """Who was set aside on the way to this stage."""


def flow_figure(stages: Sequence[Stage]) -> go.Figure:
    """Draw the stages down a line, with those who left beside it. The height is counted in lines of text."""
    figure, depth, middle = style.figure(), 0.0, 0.0
    stroke = {"color": style.NEUTRAL, "width": 1.5}
    for stage in stages:
        boxes = [(0.74, stage.leaving)] * bool(stage.leaving) + [(0.24, [stage.remaining])]
        for x, texts in boxes:
            lines = [line for text in texts for line in textwrap.wrap(text, _LETTERS_A_LINE, max_lines=_MOST_LINES)]
            height = len(lines) + 2.2
            middle, depth = depth + height / 2, depth + height
            figure.add_shape(type="line", x0=0.24, x1=x, y0=middle, y1=middle, line=stroke)
            text = "<br>".join(map(style.text, lines))
            figure.add_annotation(x=x, y=middle, text=text, showarrow=False, bordercolor="#555555")
    figure.add_shape(type="line", x0=0.24, x1=0.24, y0=figure.layout.annotations[0].y, y1=middle, line=stroke)
    figure.update_xaxes(visible=False, range=[0, 1])
    return figure.update_yaxes(visible=False, range=[depth, 0]).update_layout(height=round(20 + 17 * depth))
