"""The demonstration."""

import streamlit as st

from pages.widgets.session import visitor

st.title("biopsybench")
if visitor().has_workspace:
    st.page_link("pages/data.py", label="Choose data")
