"""A decision tree, drawn from left to right, a screenful at a time."""

import heapq
import textwrap
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.tables.schema import Words

if TYPE_CHECKING:
    from biopsybench.models.c45 import Branch

MOST_LEVELS = 3
MOST_ROWS = 14
ROW_HEIGHT = 60
BOX_CHARACTERS = 15

# The nodes in one figure, the top one first, each with those of its children that are shown.
Screen = dict[int, list[int]]


def screens(outline: list["Branch"]) -> dict[int, Screen]:
    """Divide a tree into figures, by the node at the top of each. A branch that one leaves folded tops another."""
    children = defaultdict(list)
    for node, branch in enumerate(outline):
        if branch.cases > 0:
            children[branch.parent].append(node)
    tops, divided = [0], {}
    for top in tops:
        divided[top] = _fill_screen(outline, children, top)
        tops += [node for node, shown in divided[top].items() if children[node] and not shown]
    return divided


def _fill_screen(outline: list["Branch"], children: dict[int, list[int]], top: int) -> Screen:
    """Open the branches level by level, the busiest first, while they fit."""
    visible: Screen = {top: []}
    waiting, rows = [(0, 0.0, top)], 1
    while waiting:
        node = heapq.heappop(waiting)[-1]
        below = children[node]
        fits = rows + len(below) - 1 <= MOST_ROWS and outline[node].depth - outline[top].depth < MOST_LEVELS
        if below and (fits or node == top):
            rows += len(below) - 1
            visible |= {node: below} | {child: [] for child in below}
            for child in below:
                heapq.heappush(waiting, (outline[child].depth, -outline[child].cases, child))
    return visible


def tree_figure(outline: list["Branch"], visible: Screen, words: Words) -> go.Figure:
    """Draw a box for each node, with its training cases. A branch that goes on out of sight ends in dots."""
    top = next(iter(visible))
    rows: dict[int, float] = {}
    ends: list[int] = []

    def place(node: int) -> float:
        if not visible[node]:
            ends.append(node)
        rows[node] = float(np.mean([place(child) for child in visible[node]] or [len(ends) - 1]))
        return rows[node]

    place(top)
    columns = {node: outline[node].depth - outline[top].depth for node in visible}
    drawn = style.figure(height=30 + ROW_HEIGHT * len(ends), showlegend=False, dragmode=False, margin={"t": 10})
    lines = [
        point
        for node, below in visible.items()
        for child in below
        for point in [
            *((columns[node] + across, rows[node]) for across in (0, 0.5)),
            *((columns[node] + across, rows[child]) for across in (0.5, 1)),
            (None, None),
        ]
    ]
    x, y = zip(*lines, strict=True) if lines else ([], [])
    drawn.add_scatter(x=x, y=y, mode="lines", line={"color": style.NEUTRAL, "width": 1.5}, hoverinfo="skip")
    boxes = [
        _box(outline, node, words, folded=bool(outline[node].question and not below))
        | {"x": columns[node], "y": rows[node]}
        for node, below in visible.items()
    ]
    drawn.update_xaxes(visible=False, range=[-0.5, max(columns.values()) + 0.5], fixedrange=True)
    drawn.update_yaxes(visible=False, range=[len(ends) - 0.5, -0.5], fixedrange=True)
    return drawn.update_layout(annotations=boxes)


def _box(outline: list["Branch"], node: int, words: Words, folded: bool) -> dict[str, object]:
    branch = outline[node]
    share = branch.positives / branch.cases
    answer = f"{outline[branch.parent].question} {branch.answer}" if node else "All cases"
    title = "<br>".join(map(style.text, textwrap.wrap(answer, BOX_CHARACTERS, max_lines=3, placeholder="…")))
    edge = style.POSITIVE if share > 0.5 else style.NEGATIVE
    # An opaque tint, since the lines run behind the boxes.
    tint = 255 - (255 - np.array(list(bytes.fromhex(edge[1:])))) * 0.7 * abs(share - 0.5)
    counts = f"{round(branch.positives, 1):g} of {round(branch.cases, 1):g} {words.positive}"
    return {
        "text": f"<b>{title}</b><br>{share:.0%} of {max(1, round(branch.cases)):,}{' ⋯' * folded}",
        "hovertext": f"{style.text(answer)}<br>{style.text(counts)}",
        "showarrow": False,
        "font": {"size": 11, "color": "#1A1A1A"},
        "bgcolor": "rgb({:.0f},{:.0f},{:.0f})".format(*tint),
        "bordercolor": edge,
        "borderpad": 3,
    }
