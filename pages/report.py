"""Report: the document, its figures, and the bundle that reruns the study."""

import streamlit as st

from pages.widgets.compare.other_studies import choose_other_studies
from pages.widgets.pickers import pick_study

st.title("What can you take away from this study?")
line = st.container(horizontal=True, vertical_alignment="bottom")
with line.container():
    info, result = pick_study()
with st.container():
    others = choose_other_studies(info, line)

# An empty page need not wait for these.
with st.spinner("Working out the report"):
    from pages.widgets.report import show_report

show_report(info, result, others)
