"""What a page keeps from one run to the next."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

Made = TypeVar("Made")


def held(slot: str, key: object, make: Callable[[], Made]) -> Made:
    """Keep the latest of something slow in the session. Whoever calls has already been let in to its sources."""
    name = f"held {slot}"
    if name not in st.session_state or st.session_state[name][0] != key:
        with st.spinner("Getting ready"):
            st.session_state[name] = key, make()
    return st.session_state[name][1]


def let_go(*slots: str) -> None:
    for slot in slots:
        st.session_state.pop(f"held {slot}", None)


def show_as(key: str, value: object) -> str:
    """Make a widget show a value. Setting it on every run would undo a click that is still on its way."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return key
