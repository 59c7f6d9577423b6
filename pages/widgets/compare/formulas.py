"""The evolved formulas of a study, whatever its outcome."""

import streamlit as st

from biopsybench.studies.results import StudyResult
from pages.widgets.text import plain


def show_formulas(study_id: str, result: StudyResult) -> None:
    from pages.widgets.formula import show_formula

    st.caption(
        "Each formula is the fit on all cases. The figures above come from fits that never saw the cases they scored."
    )
    for label in result.evolved:
        st.subheader(plain(label), anchor=False)
        show_formula(result.fitted(label))
    st.page_link("pages/formula.py", label="Explore the formulas", query_params={"study": study_id})
