"""An evolved formula: its tree, its front, its inputs over folds, and how it evolved."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from biopsybench.evolution import trees
from biopsybench.evolution.notation import number
from biopsybench.figures import style

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel
    from biopsybench.evolution.formula import Formula
    from biopsybench.fitting.encoding import Feature

SYMBOLS = {"add": "+", "sub": "−", "mul": "×", "div": "÷", "less": "<", "greater": ">", "choose": "if", "log": "ln"}
MOST_INPUTS = 20
_ROW_HEIGHT = 30
_LABEL_WIDTH = 34


def _label(name: str) -> str:
    return style.text(textwrap.fill(name, _LABEL_WIDTH, max_lines=1, placeholder="…"))


def tree_layout(formula: "Formula", features: Sequence["Feature"]) -> list[dict[str, Any]]:
    """Return each node's `text`, `kind`, `depth`, `row` and `parent`, with a row for each leaf, in reading order."""
    nodes: list[dict[str, Any]] = []
    tokens, leaves = iter(trees.to_tokens(formula.tree)), iter(range(formula.size))

    def place(depth: int, parent: int | None) -> float:
        token, own = next(tokens), len(nodes)
        arity = formula.tree[own].arity
        if isinstance(token, float):
            kind, text = "constant", number(token)
        elif arity:
            kind, text = "function", SYMBOLS.get(token, token)
        else:
            kind, text = "input", features[trees.input_place(token)].name
        nodes.append({"text": text, "kind": kind, "depth": depth, "parent": parent})
        nodes[own]["row"] = row = float(np.mean([place(depth + 1, own) for _ in range(arity)] or [next(leaves)]))
        return row

    place(0, None)
    return nodes


def formula_tree_figure(formula: "Formula", features: Sequence["Feature"], model: str) -> go.Figure:
    nodes, colour = tree_layout(formula, features), style.colour(model)
    rows, depth = (max(node[name] for node in nodes) for name in ("row", "depth"))
    drawn = style.figure(height=60 + _ROW_HEIGHT * (rows + 1), showlegend=False, dragmode=False, hovermode=False)
    elbows = [
        point
        for node in nodes[1:]
        for parent in [nodes[node["parent"]]]
        for point in [
            (parent["depth"], parent["row"]),
            (parent["depth"], node["row"]),
            (node["depth"], node["row"]),
            (None, None),
        ]
    ]
    x, y = zip(*elbows, strict=True) if elbows else ([], [])
    drawn.add_scatter(x=x, y=y, mode="lines", line={"color": style.NEUTRAL, "width": 1.2})
    looks: dict[str, dict[str, Any]] = {
        "function": {"marker": {"size": 27, "color": colour}, "textfont": {"color": "white", "size": 13}},
        "input": {"marker": {"size": 9, "color": colour}, "textposition": "middle right", "textfont": {"weight": 600}},
        "constant": {"marker": {"size": 7, "color": style.NEUTRAL}, "textposition": "middle right"},
    }
    for kind, look in looks.items():
        own = [node for node in nodes if node["kind"] == kind]
        drawn.add_scatter(
            x=[node["depth"] for node in own],
            y=[node["row"] for node in own],
            text=[_label(node["text"]) for node in own],
            mode="markers+text",
            cliponaxis=False,
            **look,
        )
    drawn.update_xaxes(visible=False, range=[-0.4, max(depth, 5) * 1.7], fixedrange=True)
    return drawn.update_yaxes(visible=False, range=[rows + 0.7, -0.7], fixedrange=True)


def front_figure(fitted: "FormulaModel", picked: int, model: str) -> go.Figure:
    front = fitted.front
    measure = "Training loss (lower is better)" if fitted.hazard_ else "AUC on the training cases"
    # The formula without any input would squeeze the others into a line, so it is drawn only when it matters.
    front = [each for each in front if each.slope or each.size == picked]
    drawn = style.figure("Size of the formula, in nodes", measure, height=300, showlegend=False)
    drawn.add_scatter(
        x=[each.size for each in front],
        y=[each.cost if fitted.hazard_ else each.training_auc for each in front],
        mode="lines+markers",
        line={"color": style.colour(model), "shape": "hv"},
        marker={
            "size": [16 if each.size == picked else 8 for each in front],
            "symbol": ["diamond" if each.size == picked else "circle" for each in front],
        },
        hovertemplate="%{x} nodes: %{y:.3f}<extra></extra>",
    )
    return drawn.update_xaxes(rangemode="tozero")


def input_use(notes: Sequence[dict[str, Any]], names: Sequence[str]) -> list[tuple[str, int]]:
    """Return how many fits used each input, the commonest first."""
    counts = Counter(dict.fromkeys(names, 0))
    counts.update(name for each in notes for name in each["inputs"])
    return counts.most_common()


def input_use_figure(use: Sequence[tuple[str, int]], fits: int, model: str) -> go.Figure:
    names, counts = zip(*use[:MOST_INPUTS], strict=True)
    drawn = style.figure(f"Formulas that use the input, of {fits}", height=90 + _ROW_HEIGHT * len(names))
    drawn.add_bar(
        x=counts,
        y=list(range(len(names))),
        text=counts,
        textposition="outside",
        cliponaxis=False,
        orientation="h",
        marker_color=style.colour(model),
        hoverinfo="skip",
    )
    drawn.update_xaxes(range=[0, 1.06 * fits], dtick=1 if fits <= 10 else None)
    return drawn.update_yaxes(tickvals=list(range(len(names))), ticktext=list(map(_label, names)), autorange="reversed")


def evolution_figure(fitted: "FormulaModel", model: str) -> go.Figure:
    titles = ("Best fitness", "Mean size, in nodes", "Distinct programs")
    islands = len(fitted.history_)
    drawn = style.figure(height=620, showlegend=islands > 1)
    make_subplots(len(titles), shared_xaxes=True, vertical_spacing=0.05, figure=drawn)
    for measure, title in enumerate(titles):
        values = fitted.history_[:, :, measure]
        traces = [
            go.Scatter(
                x=fitted.history_generations_,
                y=values[island],
                name=f"Island {island + 1}",
                legendgroup=str(island),
                showlegend=measure == 0,
                mode="lines",
                line={
                    "color": style.PALETTE[island % len(style.PALETTE)] if islands > 1 else style.colour(model),
                    "width": 1.4,
                },
            )
            for island in range(islands)
        ]
        if fitted.migrations_:
            marks = go.Scatter(
                x=[at for generation in fitted.migrations_ for at in (generation, generation, None)],
                y=[values.min(), values.max(), None] * len(fitted.migrations_),
                name="Migration",
                legendgroup="migration",
                showlegend=measure == 0,
                mode="lines",
                line={"color": style.NEUTRAL, "dash": "dot", "width": 1},
            )
            traces.append(marks)
        drawn.add_traces(traces, rows=measure + 1, cols=1)
        drawn.update_yaxes(title_text=title, automargin=True, zeroline=False, row=measure + 1)
    drawn.update_yaxes(tickformat=".0%", row=len(titles))
    return drawn.update_xaxes(title_text="Generation", automargin=True, zeroline=False, row=len(titles))
