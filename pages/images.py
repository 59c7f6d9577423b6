"""Images: turn mammograms or FNA slides into a dataset, and put the papers' networks to an honest test."""

import streamlit as st

from biopsybench.imaging.cells import NUCLEI_ORIGIN, REGIONS_ORIGIN
from pages.widgets.images.tasks import ADD, RESULTS, VIEW, follow_tasks
from pages.widgets.session import workspace

st.title("Can a model tell cancer from these images?")

with st.container():
    follow_tasks()
listed = [each for each in workspace().datasets() if each.origin in (REGIONS_ORIGIN, NUCLEI_ORIGIN)]
st.session_state.setdefault(VIEW, RESULTS)
with st.container():
    view: str | None = ADD
    if listed:
        view = st.segmented_control("View", [RESULTS, ADD], required=True, key=VIEW, label_visibility="collapsed")

# Each half loads its own libraries.
if view == RESULTS:
    from pages.widgets.images.results import show_results

    show_results(listed)
else:
    from pages.widgets.images.adding import add_images

    add_images()
