"""An evolved formula on a page: typeset, with what its names stand for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.evolution.exports import latex_equations
from biopsybench.evolution.legend import legend, reading_notes
from biopsybench.evolution.notation import as_text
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
    st.caption(reading_notes(model))
    if len(names := legend(model, units or {})):
        with st.expander("What the names stand for"):
            show_table(names, "The inputs of the formula")


def _widest_term(model: "FormulaModel") -> int:
    """A typeset term cannot wrap."""
    terms = [term for formula in model.formulas for term in terms_of(formula.tree)]
    return max(len(as_text(term, model.encoding_.features)) for term in terms)


def _typeset(equations: list[str]) -> None:
    st.latex(r"\begin{aligned}" + r" \\[2pt] ".join(equations) + r"\end{aligned}")
