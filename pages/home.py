"""The demonstration."""

import streamlit as st

st.title("biopsybench")
st.page_link("pages/data.py", label="Choose data")
