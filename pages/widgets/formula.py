"""An evolved formula on a page: typeset, with what its names stand for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from biopsybench.evolution.exports import latex_equations, level_values, missing_value
from biopsybench.evolution.notation import as_text
from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO
from biopsybench.evolution.trees import terms_of
from pages.widgets.tables import show_table

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel

MOST_TYPESET_NODES = 60
MOST_TYPESET_CHARACTERS = 120


def show_formula(model: "FormulaModel", units: Mapping[str, str] | None = None) -> None:
    """Show a fitted model's formula. `units` gives the unit of any input that has one."""
    *formula, last = equations = latex_equations(model)
    with st.container(border=True):
        if model.size_ <= MOST_TYPESET_NODES and _widest_term(model) <= MOST_TYPESET_CHARACTERS:
            _typeset(equations)
        elif model.bag > 1:
            st.write(f"This model averages the log-odds of {model.bag} formulas, one to a line.")
            st.code(model.formula_, language=None, height=200)
        else:
            st.write(f"With {model.size_:,} nodes, this formula F is too long to typeset.")
            st.code(
                model.formula_, language=None, wrap_lines=True, height=200 if len(model.formula_) > 700 else "content"
            )
            _typeset([last] if model.hazard_ else [formula[-1], last])
    st.caption(_reading_notes(model))
    if features := model.features_used().values():
        legend = [
            (
                feature.name,
                _meaning(feature.input.kind, level_values(feature), (units or {}).get(feature.input.name, "")),
                f"{missing_value(feature):.4g}",
            )
            for feature in features
        ]
        with st.expander("What the names stand for"):
            show_table(pd.DataFrame(legend, columns=["Name", "Value", "If missing"]), "The inputs of the formula")


def _widest_term(model: "FormulaModel") -> int:
    """A typeset term cannot wrap."""
    terms = [term for formula in model.formulas for term in terms_of(formula.tree)]
    return max(len(as_text(term, model.encoding_.features)) for term in terms)


def _typeset(equations: list[str]) -> None:
    st.latex(r"\begin{aligned}" + r" \\[2pt] ".join(equations) + r"\end{aligned}")


def _meaning(kind: str, levels: dict[str, float], unit: str) -> str:
    if kind == "number":
        return f"In {unit}" if unit else "The number as it is in the data"
    if kind == "nominal":
        return "1 if so, and 0 if not"
    return ", ".join(f"{level} = {value:g}" for level, value in levels.items())


def _reading_notes(model: "FormulaModel") -> str:
    used = {node.name for formula in model.formulas for node in formula.tree}
    notes = {
        "Square brackets count 1 if what they hold is true, and 0 if not.": "[" in model.formula_,
        f"Dividing by a number nearer to zero than {NEAR_ZERO:f} gives 0.": "div" in used,
        f"The logarithm of a number nearer to zero than {NEAR_ZERO:f} is 0.": "log" in used,
        f"What goes into exp is held between −{EXP_LIMIT:g} and {EXP_LIMIT:g}.": "exp" in used,
        "Inputs are in their original units.": True,
    }
    return " ".join(note for note, applies in notes.items() if applies)
