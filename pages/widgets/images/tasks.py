"""Images being measured in the background, which goes on through a refresh."""

from typing import TYPE_CHECKING

import streamlit as st

from pages.widgets.pickers import remember
from pages.widgets.session import workspace
from pages.widgets.text import plain
from pages.widgets.upload import finish_upload

if TYPE_CHECKING:
    from biopsybench.store.jobs import TaskInfo

LABELS = "image labels"
VIEW, RESULTS, ADD = "images view", "Results", "Add images"


def follow_tasks() -> None:
    """Show progress and failures, and turn to the results of a task that has finished while she watched."""
    watched = st.session_state.setdefault("watched image tasks", set())
    for task in workspace().tasks():
        if task.status in ("queued", "running"):
            watched.add(task.id)
            _progress(task)
        elif task.status == "failed":
            st.error(f"{plain(task.name)} could not be measured. {plain(task.failure)}")
            st.button("Dismiss", key=f"dismiss {task.id}", on_click=workspace().delete, args=[task.id])
        elif task.id in watched and task.dataset_id:
            watched.remove(task.id)
            finish_upload(LABELS, task.dataset_id)
            remember("dataset", task.dataset_id)
            st.session_state[VIEW] = RESULTS


def start_task(name: str, payload: dict, images: bytes) -> None:
    st.session_state["watched image tasks"].add(workspace().submit_task(name, payload, images))
    st.rerun()


@st.fragment(run_every=0.5)
def _progress(task: "TaskInfo") -> None:
    progress = workspace().progress(task.id)
    if not progress.active:
        st.rerun()
    waiting = f"Waiting for {progress.waiting_for}." if progress.waiting_for else ""
    queued = f"Place {progress.place} in the queue." if progress.place else f"{progress.fraction:.0%} done."
    with st.container(border=True):
        st.progress(min(progress.fraction, 1.0), f"Measuring {plain(task.name)}. {plain(waiting or queued)}")
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Cancel", key=f"cancel {task.id}"):
                workspace().cancel(task.id)
                st.rerun()
            st.caption("This goes on if you change page, refresh or close the browser.")
