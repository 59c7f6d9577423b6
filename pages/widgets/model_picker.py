"""Choosing one of a study's trained models, in the same words on every page."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from biopsybench.studies.results import StudyResult


def pick_trained(result: "StudyResult", labels: Iterable[str], key: str) -> str:
    """Return its label. The label is shown beside the title because tables and figures go by it."""
    titles = {label: f"{result.entry(label).title} · {label}" for label in labels}
    return st.selectbox("Model", titles, format_func=titles.__getitem__, key=key, persist_state="session")
