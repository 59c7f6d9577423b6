"""Choosing a frozen model, its version, and what to do with it."""

from collections.abc import Callable
from typing import NoReturn, TypeVar

import streamlit as st

from biopsybench.frozen.model import FrozenModel
from biopsybench.store.frozen_models import listing, open_model
from biopsybench.store.records import Record
from pages.widgets.pickers import pick, remember
from pages.widgets.session import workspace

Made = TypeVar("Made")


def held(key: object, make: Callable[[], Made], slot: str = "models") -> Made:
    """Keep the latest of something slow in the session. Whoever calls has already been let in to its sources."""
    name = f"held {slot}"
    if name not in st.session_state or st.session_state[name][0] != key:
        with st.spinner("Getting ready"):
            st.session_state[name] = key, make()
    return st.session_state[name][1]


def forget_cases() -> None:
    """Let go of what was made from a file, once the file has gone."""
    for slot in ("cases", "levels", "prepared", "scores"):
        st.session_state.pop(f"held {slot}", None)


def pick_model(records: list[Record]) -> tuple[Record, FrozenModel]:
    with st.container(horizontal=True):
        record = pick("model", "Frozen model", records, workspace().item)
        if record.revision > 1:
            versions = {f"Version {listing(each).version}": each for each in reversed(workspace().revisions(record.id))}
            key = f"version {record.id} of {record.revision}"
            record = versions[st.selectbox("Version", versions, key=key, width=160, persist_state="session")]
    return record, held((record.id, record.revision), lambda: open_model(workspace(), record))


def choose_step(steps: list[str]) -> str:
    wanted = st.session_state.pop("next frozen step", None) or st.session_state.get("frozen step")
    st.session_state["frozen step"] = wanted if wanted in steps else steps[0]
    return st.segmented_control("Step", steps, required=True, key="frozen step", label_visibility="collapsed") or ""


def go_to(step: str, record: Record) -> NoReturn:
    remember("model", record.id)
    st.session_state["next frozen step"] = step
    st.rerun()
