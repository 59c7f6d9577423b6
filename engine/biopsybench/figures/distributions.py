"""How each input is distributed, by outcome."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column

_MOST_BARS = 20
_LETTERS_ACROSS = 30


def distribution_data(dataset: Dataset, column: Column) -> pd.DataFrame:
    """Count the `negative` and `positive` rows in each category or bin. A bin also has its `middle` and `width`."""
    values = dataset.values(column)
    known = values.notna().to_numpy()
    if column.kind == "number":
        places, bars = _bins(values.to_numpy()[known])
    else:
        places, bars = values.cat.codes.to_numpy()[known], pd.DataFrame({"label": values.cat.categories})
    for name, chosen in {"negative": ~dataset.positive[known], "positive": dataset.positive[known]}.items():
        bars[name] = np.bincount(places[chosen], minlength=len(bars))
    if column.kind == "number" or len(bars) <= _MOST_BARS:
        return bars
    common = (bars["negative"] + bars["positive"]).nlargest(_MOST_BARS - 1).index.sort_values()
    others = bars.drop(common)
    rest = {"label": f"{len(others)} others", **others[["negative", "positive"]].sum()}
    return pd.concat([bars.loc[common], pd.DataFrame([rest])], ignore_index=True)


def _bins(numbers: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """Use bins of a round width, such as five years of age."""
    if len(numbers) == 0:
        return np.empty(0, int), pd.DataFrame({"label": [], "middle": [], "width": []})
    whole = bool((numbers % 1 == 0).all())
    least = max((numbers.max() - numbers.min()) / _MOST_BARS, 1 if whole else 1e-9 * np.abs(numbers).max())
    power = 10 ** np.floor(np.log10(least))
    width = power * next(step for step in (1, 2, 5, 10) if step * power >= least)
    steps = np.floor(np.round(numbers / width, 9))
    starts = np.arange(steps.min(), steps.max() + 1) * width
    if whole:
        labels = [f"{start:g}" if width == 1 else f"{start:g} to {start + width - 1:g}" for start in starts]
    else:
        labels = [f"{start:g} to under {start + width:g}" for start in starts]
    middles = starts if whole and width == 1 else starts + width / 2
    return (steps - steps.min()).astype(int), pd.DataFrame({"label": labels, "middle": middles, "width": width})


def distribution_figure(dataset: Dataset, column: Column) -> go.Figure:
    bars, words = distribution_data(dataset, column), dataset.schema.words
    labels = [style.text(label) for label in bars["label"]]
    lying = column.kind != "number" and sum(map(len, labels)) > _LETTERS_ACROSS
    along, across = ("y", "x") if lying else ("x", "y")
    figure = style.figure(height=max(300, 36 * len(bars) + 100) if lying else 300, barmode="group", bargap=0.15)
    # Beside long labels the plot is too narrow for the legend, which would wrap over the bars.
    figure.update_layout(legend={"xref": "container", "yref": "container", "y": 0})
    sides = {"negative": (words.negative, style.NEGATIVE, ""), "positive": (words.positive, style.POSITIVE, "/")}
    for side, (name, colour, pattern) in sides.items():
        figure.add_bar(
            **{along: bars["middle"] if column.kind == "number" else labels, across: bars[side]},
            orientation="h" if lying else "v",
            name=style.text(name),
            marker={"color": colour, "pattern": {"shape": pattern, "solidity": 0.15, "fillmode": "overlay"}},
            customdata=labels,
            hovertemplate=f"%{{customdata}}: %{{{across}:,}}",
        )
    counted = "Rows" if dataset.with_role("lesion") else words.units.capitalize()
    figure.layout[f"{across}axis"].update(title_text=counted)
    figure.layout[f"{along}axis"].update(
        type="linear" if column.kind == "number" else "category", title_text=column.unit
    )
    if lying:
        lines = (textwrap.wrap(label, 28, max_lines=2, placeholder="…") for label in bars["label"])
        wrapped = ["<br>".join(map(style.text, each)) for each in lines]
        figure.update_yaxes(autorange="reversed", tickvals=labels, ticktext=wrapped)
    return figure
