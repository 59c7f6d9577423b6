"""Figures on a page."""

import plotly.graph_objects as go
import streamlit as st


def show(figure: go.Figure, name: str, *, about: str) -> None:
    """Draw a figure. The name, which is unique on the page, also names the picture that the camera button saves.

    `about` is what a screen reader calls it.
    """
    config = {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["lasso2d", "select2d", "autoScale2d", "sendChartToCloud"],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    st.plotly_chart(figure, key=f"figure-{name}", config=config, alt=about)
