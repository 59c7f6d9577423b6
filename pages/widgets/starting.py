"""Starting a study from any page."""

from typing import TYPE_CHECKING

import streamlit as st

from pages.widgets.pickers import remember
from pages.widgets.session import workspace

if TYPE_CHECKING:
    from biopsybench.studies.plan import Study


def start_and_watch(dataset_id: str, study: "Study", name: str) -> None:
    """Queue a study, and go to its progress on Train."""
    started = workspace().submit_study(dataset_id, study, name[:200])
    st.session_state["started study"] = started
    remember("study", started)
    st.switch_page("pages/train.py", query_params={"study": started, "dataset": dataset_id})
