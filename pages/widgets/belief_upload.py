"""Uploading a series of cases. Nothing here stores any of it."""

import streamlit as st

from biopsybench.belief.network import Network
from biopsybench.belief.series import Series
from biopsybench.belief.spreadsheet import read_series, template
from biopsybench.tables.export import to_csv
from pages.widgets.downloads import download
from pages.widgets.findings import show_findings
from pages.widgets.upload import upload_table


def upload_series(network: Network) -> Series | None:
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Template", "series template.csv", lambda: to_csv(template(network)))
        st.caption("A row a case. A cell holds an outcome, or likelihoods such as 30 | 60 | 5, or nothing to skip it.")
    table = upload_table("series", "Upload the cases")
    if table is None:
        st.session_state.pop("uploaded series", None)
        return None
    read_from, series = st.session_state.get("uploaded series", (None, None))
    if read_from is not table or series.network != network:
        with st.spinner("Scoring the cases"):
            series = read_series(table, network)
        st.session_state["uploaded series"] = table, series
    show_findings(series.findings)
    return series
