"""One panel of a Plotly figure, redrawn on Matplotlib's axes."""

import html
import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Transform, blended_transform_factory

from biopsybench.figures import style

_POINTS_PER_PIXEL = 0.62
_DASHES = {
    "dash": (4, 2),
    "dot": (1, 1.5),
    "dashdot": (4, 1.5, 1, 1.5),
    "longdash": (8, 2),
    "longdashdot": (8, 2, 1, 2),
}
_SYMBOLS = {
    "diamond": "D",
    "square": "s",
    "triangle-up": "^",
    "triangle-down": "v",
    "cross": "P",
    "x": "X",
    "star": "*",
}


def plain(label: Any) -> str:
    """Undo `style.text`, and drop Plotly's own markup."""
    return html.unescape(re.sub(r"<[^>]*>", "", str(label or "").replace("<br>", "\n")))


class Panel:
    def __init__(self, axes: Axes, x: Any, y: Any, traces: list[Any], layout: Any) -> None:
        self.axes, self.traces, self.layout = axes, traces, layout
        self.scales = {"x": x, "y": y}
        self.categories = {side: self._categories(side) for side in "xy"}
        self.keys: list[tuple[str, Any]] = []

    def draw(self) -> None:
        for place, trace in enumerate(self.traces):
            x, y = (self._places(side, trace[side]) for side in "xy")
            if self.layout.scattermode == "group":
                x = x + 0.6 * ((place + 0.5) / len(self.traces) - 0.5)
            key = {"bar": self._bars, "scatter": self._scatter}[trace.type](trace, x, y)
            self._whiskers(trace, x, y)
            if trace.name and trace.showlegend is not False and key is not None:
                self.keys.append((trace.name, key))
        for side in "xy":
            self._scale(side)

    def add_shape(self, shape: Any) -> None:
        where = self._transform(shape)
        if shape.type == "line":
            ends = [shape.x0, shape.x1], [shape.y0, shape.y1]
            self.axes.add_artist(Line2D(*ends, transform=where, zorder=1, **_stroke(shape.line)))
        else:
            size, fill = (shape.x1 - shape.x0, shape.y1 - shape.y0), _colour(shape.fillcolor)
            self.axes.add_artist(Rectangle((shape.x0, shape.y0), *size, transform=where, facecolor=fill, zorder=0))

    def add_note(self, note: Any) -> None:
        box = {"boxstyle": "square,pad=0.55", "facecolor": "white", "edgecolor": note.bordercolor, "linewidth": 0.7}
        self.axes.text(
            note.x,
            note.y,
            plain(note.text),
            transform=self._transform(note),
            ha=note.xanchor if note.xanchor in ("left", "right") else "center",
            va=note.yanchor if note.yanchor in ("top", "bottom") else "center",
            bbox=box if note.bordercolor else None,
        )

    def _transform(self, mark: Any) -> Transform:
        relative = ((reference or "").endswith(("domain", "paper")) for reference in (mark.xref, mark.yref))
        return blended_transform_factory(*(self.axes.transAxes if each else self.axes.transData for each in relative))

    def _categories(self, side: str) -> list[str]:
        given = [trace[side] for trace in self.traces if len(trace[side])]
        if self.scales[side].type != "category" and not any(isinstance(values[0], str) for values in given):
            return []
        ordered = () if self.scales[side].categoryarray is None else self.scales[side].categoryarray
        return list(dict.fromkeys(str(value) for values in (ordered, *given) for value in values))

    def _places(self, side: str, values: Any) -> np.ndarray:
        names = self.categories[side]
        return np.array([names.index(str(value)) for value in values] if names else values, float)

    def _bars(self, trace: Any, x: np.ndarray, y: np.ndarray) -> Any:
        draw, along, lengths = (self.axes.barh, y, x) if trace.orientation == "h" else (self.axes.bar, x, y)
        gap = np.diff(np.unique(along)).min() if len(set(along)) > 1 else 1
        width = gap * (1 - (self.layout.bargap or 0.3)) if trace.width is None else trace.width
        colours = [_colour(each) for each in _each(trace.marker.color, len(x))]
        return draw(along, lengths, width, 0 if trace.base is None else np.array(trace.base, float), color=colours)

    def _scatter(self, trace: Any, x: np.ndarray, y: np.ndarray) -> Any:
        if trace.fill == "toself":
            self.axes.fill(x, y, facecolor=_colour(trace.fillcolor), linewidth=0)
            return None
        mode, marker = trace.mode or "lines", trace.marker
        key: Any = None
        if "markers" in mode:
            colours = [_colour(each or trace.line.color) for each in _each(marker.color, len(x))]
            key = self.axes.scatter(
                x,
                y,
                (_POINTS_PER_PIXEL * 0.75 * np.array(_each(marker.size or 6, len(x)))) ** 2,
                facecolors="none" if marker.symbol == "circle-open" else colours,
                edgecolors=colours,
                marker=_SYMBOLS.get(marker.symbol, "o"),
                linewidths=1,
                zorder=4,
            )
        if "lines" in mode:
            steps = "steps-post" if trace.line.shape == "hv" else "default"
            (key,) = self.axes.plot(x, y, drawstyle=steps, **_stroke(trace.line))
        if "text" in mode:
            templates = _each(trace.texttemplate or "%{text}", len(x))
            offset, side = ((6, -10), "left") if trace.textposition == "bottom right" else ((0, -3), "center")
            for *point, text, template in zip(x, y, _each(trace.text, len(x)), templates, strict=True):
                label = plain(template.replace("%{text}", str(text)))
                self.axes.annotate(label, tuple(point), offset, textcoords="offset points", ha=side)
        return key

    def _whiskers(self, trace: Any, x: np.ndarray, y: np.ndarray) -> None:
        for side in "xy":
            bars = trace[f"error_{side}"]
            if bars.array is not None and len(x):
                below = bars.array if bars.arrayminus is None else bars.arrayminus
                reach: dict[str, Any] = {f"{side}err": np.nan_to_num(np.array([below, bars.array], float))}
                colour = "#333333" if trace.type == "bar" else _colour(bars.color)
                self.axes.errorbar(x, y, fmt="none", ecolor=colour, elinewidth=0.8, capsize=2, capthick=0.8, **reach)

    def _scale(self, side: str) -> None:
        scale, names, axis = self.scales[side], self.categories[side], getattr(self.axes, f"{side}axis")
        axis.set_visible(scale.visible is not False)
        self.axes.spines["bottom" if side == "x" else "left"].set_visible(scale.visible is not False)
        axis.set_label_text(plain(scale.title.text))
        axis.grid(not names and scale.showgrid is not False)
        limits = scale.range
        if names:
            axis.set_ticks(range(len(names)), [plain(name) for name in names])
            limits = (-0.6, len(names) - 0.4)
        elif scale.tickvals is not None:
            limits = limits or tuple(axis.get_view_interval())
            axis.set_ticks(scale.tickvals, scale.ticktext and [plain(each) for each in scale.ticktext])
        if scale.tickformat and not scale.ticktext:
            axis.set_major_formatter(lambda value, _: format(value + 0, scale.tickformat))
        if limits:
            self.axes.set(**{f"{side}lim": limits})
        axis.set_inverted(scale.autorange == "reversed" or axis.get_inverted())


def _each(given: Any, count: int) -> list[Any]:
    """Plotly takes one value for all points, or one for each."""
    return list(given) if np.ndim(given) else [given] * count


def _colour(given: str | None) -> Any:
    if given and given.startswith("rgba("):
        *channels, opacity = map(float, given[5:-1].split(","))
        return (*(each / 255 for each in channels), opacity)
    return given or style.NEUTRAL


def _stroke(line: Any) -> dict[str, Any]:
    return {
        "color": _colour(line.color),
        "linewidth": _POINTS_PER_PIXEL * (2 if line.width is None else line.width),
        "linestyle": (0, _DASHES[line.dash]) if line.dash in _DASHES else "solid",
    }
