"""Her studies, a page at a time."""

from typing import TYPE_CHECKING

import streamlit as st

from pages.widgets.deleting import delete_control
from pages.widgets.pickers import remember
from pages.widgets.session import workspace
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.store.studies import StudyInfo

PER_PAGE = 8


def list_studies() -> None:
    if not (total := workspace().count_studies()):
        return
    st.header("Your studies", anchor=False)
    search = st.text_input("Find a study", placeholder="Its name, or its dataset's") if total > PER_PAGE else ""
    pages = -(-(workspace().count_studies(search=search) if search else total) // PER_PAGE)
    rows = st.container()
    number = st.pagination(pages, key=f"studies page {search}") if pages > 1 else 1
    with rows:
        listed = workspace().studies(PER_PAGE, (number - 1) * PER_PAGE, search=search)
        for info in listed:
            _row(info)
        if not listed:
            st.caption("No study has that in its name.")


def _row(info: "StudyInfo") -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        owner = "" if info.access == "own" else f" · from {plain(info.owner)}"
        # This list is not redrawn as a study moves from the queue to training.
        status = "Under way" if info.status in ("queued", "running") else info.status.capitalize()
        details = f"{status} · {info.study.split.describe()} · {info.created:%d %b %Y}{owner}"
        st.markdown(f"**{plain(info.name)}**  \n:small[{details}]", width="stretch")
        if st.button("Open", key=f"open {info.id}"):
            remember("study", info.id)
            page = "compare" if info.status == "finished" else "train"
            st.switch_page(f"pages/{page}.py", query_params={"study": info.id})
        if info.access != "view" and st.button("Rename", key=f"rename {info.id}"):
            _rename(info)
        delete_control(info)


@st.dialog("Rename this study")
def _rename(info: "StudyInfo") -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", info.name)
        if st.form_submit_button("Save", type="primary"):
            workspace().rename(info.id, name)
            st.rerun()
