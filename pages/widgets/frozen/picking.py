"""Choosing a frozen model, its version, and what to do with it."""

from typing import TYPE_CHECKING, NoReturn

import streamlit as st

from biopsybench.frozen.freezing import READS_PIXELS, freezable
from biopsybench.frozen.model import FrozenModel
from biopsybench.store.frozen_models import listing, open_model
from biopsybench.store.records import Record
from pages.widgets.model_picker import pick_trained
from pages.widgets.pickers import nothing_yet, pick, pick_study, remember
from pages.widgets.session import workspace
from pages.widgets.state import held

if TYPE_CHECKING:
    from biopsybench.store.studies import StudyInfo
    from biopsybench.studies.results import StudyResult


def pick_freezable() -> tuple["StudyInfo", "StudyResult", str]:
    """Return a study, and the label of one of its models. Where none can be frozen, stop the page."""
    left, right = st.columns([3, 2])
    with left:
        info, result = pick_study(trained=True)
    if not (labels := freezable(result)):
        nothing_yet(f"Every model of this study failed, or {READS_PIXELS}. Choose another.", "train", "Train models")
    with right:
        return info, result, pick_trained(result, labels, info.id)


def pick_model(records: list[Record]) -> tuple[Record, FrozenModel]:
    with st.container(horizontal=True):
        record = pick("model", "Frozen model", records, workspace().item)
        if record.revision > 1:
            versions = {f"Version {listing(each).version}": each for each in reversed(workspace().revisions(record.id))}
            key = f"version {record.id} of {record.revision}"
            record = versions[st.selectbox("Version", versions, key=key, width=160, persist_state="session")]
    return record, held("frozen model", (record.id, record.revision), lambda: open_model(workspace(), record))


def choose_step(steps: list[str]) -> str:
    wanted = st.session_state.pop("next frozen step", None) or st.session_state.get("frozen step")
    st.session_state["frozen step"] = wanted if wanted in steps else steps[0]
    return st.segmented_control("Step", steps, required=True, key="frozen step", label_visibility="collapsed") or ""


def go_to(step: str, record: Record) -> NoReturn:
    remember("model", record.id)
    st.session_state["next frozen step"] = step
    st.rerun()
