"""A Plotly figure as SVG or PNG for a journal. Plotly's own export needs a browser, so Matplotlib redraws it.

It draws what reports use: lines, steps, bands, points, bars, error bars, rectangles and notes, in panels.
"""

import io
import threading
import warnings
from typing import Any, Literal

import matplotlib
import plotly.graph_objects as go
from matplotlib.figure import Figure

from biopsybench.figures.printed_panel import Panel, plain

# Two columns of a journal, and the resolution that journals ask of line art.
WIDTH_INCHES = 170 / 25.4
DOTS_PER_INCH = 600
_PIXELS_PER_INCH = 118
_LONGEST_LEGEND_ROW = 90
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "biopsybench",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
}
# Matplotlib's settings are global.
_one_at_a_time = threading.Lock()


def picture(figure: go.Figure, kind: Literal["svg", "png"]) -> bytes:
    file = io.BytesIO()
    with _one_at_a_time, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # A warning about a missing letter would put a user's text in the log.
        warnings.simplefilter("ignore", UserWarning)
        redrawn(figure).savefig(file, format=kind, dpi=DOTS_PER_INCH, metadata={"Date": None} if kind == "svg" else {})
    return file.getvalue()


def redrawn(figure: go.Figure) -> Figure:
    layout = figure.layout
    sheet = Figure(figsize=(WIDTH_INCHES, (layout.height or 420) / _PIXELS_PER_INCH), layout="constrained")
    panels = _panels(sheet, figure)
    for panel in panels.values():
        panel.draw()
    for marks, add in ((layout.shapes, Panel.add_shape), (layout.annotations, Panel.add_note)):
        for mark in marks:
            named = tuple((reference or "").removesuffix(" domain") for reference in (mark.xref, mark.yref))
            add(panels.get(named) or next(iter(panels.values())), mark)
    keys = {plain(name): handle for panel in panels.values() for name, handle in panel.keys}
    if layout.showlegend or (layout.showlegend is None and len(keys) > 1):
        across = max(1, _LONGEST_LEGEND_ROW // (max(map(len, keys), default=0) + 7))
        sheet.legend(keys.values(), keys, loc="outside upper center", ncols=across, frameon=False, handlelength=3)
    return sheet


def _panels(sheet: Figure, figure: go.Figure) -> dict[tuple[str, ...], Panel]:
    traces: dict[tuple[str, ...], list[Any]] = {} if figure.data else {("x", "y"): []}
    for trace in figure.data:
        traces.setdefault((trace.xaxis or "x", trace.yaxis or "y"), []).append(trace)
    axes = {name: figure.layout[f"{name[0]}axis{name[1:]}"] for pair in traces for name in pair}
    spans = {name: axis.domain or (0, 1) for name, axis in axes.items()}
    columns = sorted({spans[x] for x, _ in traces})
    rows = sorted({spans[y] for _, y in traces}, reverse=True)
    widths, heights = ([end - start for start, end in each] for each in (columns, rows))
    grid = sheet.add_gridspec(len(rows), len(columns), width_ratios=widths, height_ratios=heights, wspace=0.06)
    panels: dict[tuple[str, ...], Panel] = {}
    for (x, y), drawn in traces.items():
        place = sheet.add_subplot(grid[rows.index(spans[y]), columns.index(spans[x])])
        place.tick_params(labelleft=all(y != other for _, other in panels))
        panels[x, y] = Panel(place, axes[x], axes[y], drawn, figure.layout)
    return panels
