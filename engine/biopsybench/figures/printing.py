"""A Plotly figure as SVG or PNG for a journal. Plotly's own export needs a browser, so Matplotlib redraws it.

It draws what reports use: lines, steps, bands, points, bars, error bars, rectangles and notes, on linear axes.
"""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import matplotlib
import plotly.graph_objects as go
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from biopsybench.figures.printed_panel import Panel, plain

# Two columns of a journal, and the resolution that journals ask of line art.
WIDTH_INCHES = 170 / 25.4
DOTS_PER_INCH = 600
KINDS: dict[str, dict[str, Any]] = {"svg": {"metadata": {"Date": None}}, "png": {"pil_kwargs": {"compress_level": 3}}}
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


@contextmanager
def _drawing() -> Iterator[None]:
    with _one_at_a_time, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # A warning about a missing letter would put a user's text in the log.
        warnings.simplefilter("ignore", UserWarning)
        yield


class Picture:
    """Lays a figure out once, and keeps each file that is asked for."""

    def __init__(self, figure: go.Figure) -> None:
        self._figure = figure
        self._files: dict[str, bytes] = {}

    @cached_property
    def sheet(self) -> Figure:
        with _drawing():
            return _redrawn(self._figure)

    def file(self, kind: str) -> bytes:
        if kind not in self._files:
            sheet, file = self.sheet, io.BytesIO()
            with _drawing():
                sheet.savefig(file, format=kind, dpi=DOTS_PER_INCH, **KINDS[kind])
            self._files[kind] = file.getvalue()
        return self._files[kind]


def _redrawn(figure: go.Figure) -> Figure:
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
        widths = [len(name) + 7 for name in keys]
        across = len(keys) if sum(widths) <= _LONGEST_LEGEND_ROW else _LONGEST_LEGEND_ROW // max(widths)
        sheet.legend(keys.values(), keys, loc="outside upper center", ncols=across or 1, frameon=False, handlelength=3)
    # Left on, the layout would make every save draw the figure twice.
    ConstrainedLayoutEngine().execute(sheet)
    sheet.set_layout_engine(None)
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
