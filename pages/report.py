"""Report: the document, its figures, and the bundle that reruns the study."""

import streamlit as st

from pages.widgets.pickers import pick_study

st.title("What can you take away from this study?")
info, result = pick_study()

# An empty page need not wait for these.
from pages.widgets.report import show_report  # noqa: E402

show_report(info, result)
