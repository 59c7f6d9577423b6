"""An evolved formula on a page."""

from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel


def show_formula(model: "FormulaModel") -> None:
    st.code(model.formula_, language=None, wrap_lines=True)
