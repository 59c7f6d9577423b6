"""Choosing one of a study's trained models, in the same words on every page."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from biopsybench.studies.results import StudyResult


def pick_trained(result: "StudyResult", labels: Iterable[str], study_id: str) -> str:
    """Return its label. The choice follows her to every page that offers that model.

    The label is shown beside the title because tables and figures go by it.
    """
    titles = {label: f"{result.entry(label).title} · {label}" for label in labels}
    key, kept = f"pick model {study_id}", f"chosen model {study_id}"
    wanted = st.session_state.get(kept)
    return st.selectbox(
        "Model",
        titles,
        list(titles).index(wanted) if wanted in titles else 0,
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: st.session_state.update({kept: st.session_state[key]}),
    )
