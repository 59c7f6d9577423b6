"""Small tables of results on a page."""

import pandas as pd
import streamlit as st

from pages.widgets.text import plain


def show_table(table: pd.DataFrame, about: str) -> None:
    """Draw text that wraps, prints and can be read aloud. `about` is what a screen reader calls it."""
    st.table(table.map(plain).rename(columns=plain), border="horizontal", hide_index=True, alt=about)
