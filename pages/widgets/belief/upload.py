"""Uploading a series of cases. It stays through the visit, and is never stored."""

import streamlit as st

from biopsybench.belief.network import Network
from biopsybench.belief.series import Series
from biopsybench.belief.spreadsheet import read_series, template
from biopsybench.tables.export import to_csv
from pages.widgets.downloads import download
from pages.widgets.findings import show_findings
from pages.widgets.state import held, let_go
from pages.widgets.text import plain
from pages.widgets.upload import has_upload, upload_table


def upload_series(network: Network) -> Series | None:
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Template", "series template.csv", lambda: to_csv(template(network)))
        st.caption("A row a case. A cell holds an outcome, or likelihoods such as 30 | 60 | 5, or nothing to skip it.")
    table = upload_table("series", "Upload the cases")
    # Streamlit empties an uploader whenever it is out of sight.
    if has_upload("series"):
        st.session_state["series table"] = table
    elif table := st.session_state.get("series table"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Showing **{plain(table.name)}**, uploaded earlier in this visit.", width="content")
            st.button("Forget it", on_click=_forget)
    if table is None:
        return None
    series = held("uploaded series", (table, network), lambda: read_series(table, network))
    show_findings(series.findings)
    return series


def _forget() -> None:
    del st.session_state["series table"]
    let_go("uploaded series")
