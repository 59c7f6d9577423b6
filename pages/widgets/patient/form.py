"""A patient's findings, on a form built from the models' inputs. They stay in the browser's session."""

from collections.abc import Mapping, Sequence
from math import floor, log10

import pandas as pd
import streamlit as st

from biopsybench.frozen.profile import Profile, Value, case_table, written
from biopsybench.tables.schema import Words
from pages.widgets.text import plain

MOST_WITHOUT_SCROLLING = 12
_FIELD_WIDTH = 190
_FIELD_LETTERS = 24
_UNKNOWN = "Not known"


def enter_findings(profiles: Sequence[Profile], words: Words, key: str) -> pd.DataFrame:
    """Return the case as a table of one row."""
    keys = {each.name: f"{key} finding {each.name}" for each in profiles}

    def typical(group: int) -> dict[str, Value]:
        return {keys[each.name]: each.typical[group] for each in profiles}

    for name, value in typical(2).items():
        st.session_state.setdefault(name, value)
    with st.container(border=True):
        if scrolls := len(profiles) > MOST_WITHOUT_SCROLLING:
            st.markdown(f"**There are {len(profiles)} findings.** Scroll the form to see them all.")
        with st.container(
            horizontal=True, height=300 if scrolls else "content", border=False, vertical_alignment="bottom"
        ):
            findings = {each.name: _field(each, keys[each.name]) for each in profiles}
        fillings = {f"Typical if {words.negative}": typical(0), f"Typical if {words.positive}": typical(1)}
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, values in (fillings | {"Clear": dict.fromkeys(keys.values())}).items():
                st.button(plain(label), key=f"{key} fill {label}", on_click=_fill, args=[values])
            st.caption("It starts with typical findings. Change them to hers, and clear any that are not known.")
    return case_table(profiles, findings)


def _fill(values: Mapping[str, Value]) -> None:
    st.session_state.update(values)


def _field(profile: Profile, key: str) -> Value:
    unit = profile.column.unit
    label = plain(f"{profile.title} ({unit})" if unit and unit not in profile.name else profile.title)
    if not profile.is_number:
        levels = profile.column.levels
        # Compound findings differ only at their ends, which a narrow field would cut off.
        width = _FIELD_WIDTH * (2 if any(len(level) > _FIELD_LETTERS for level in levels) else 1)
        return st.selectbox(label, levels, None, placeholder=_UNKNOWN, key=key, width=width, persist_state="session")
    quantiles = profile.quantiles
    return st.number_input(
        label,
        value=None,
        step=1.0 if all(each.is_integer() for each in quantiles) else 10.0 ** floor(log10(profile.sd / 2 or 1)),
        format="%g",
        placeholder=_UNKNOWN,
        help=f"In training: {written(quantiles[0])} to {written(quantiles[-1])}" if quantiles else None,
        key=key,
        width=_FIELD_WIDTH,
        persist_state="session",
    )
