"""Editing a network. Changes gather in a draft until they are saved as a version."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import Any

import pandas as pd
import streamlit as st

from biopsybench.belief import editing
from biopsybench.belief.network import Clue, Network
from pages.widgets.belief.drafts import keep
from pages.widgets.belief.workbench import Workbench
from pages.widgets.state import show_as
from pages.widgets.text import plain


class _Form:
    """Fields whose entries go into the draft as they are typed. `st.form` would hold them in the browser."""

    def __init__(self, bench: Workbench, *edited: object) -> None:
        # Entries belong to the very values that they change, since an editor would replay them on any other table.
        self.bench, self.name = bench, sha256(repr(edited).encode()).hexdigest()[:16]
        self.before = bench.typed.get(self.name, {})
        self.typed: dict[str, Any] = {}

    def field(self, widget: Callable[..., Any], label: str, applied: Any) -> Any:
        key = f"{self._key(label)} {applied}"
        value = widget(label, value=self._start(key, label, applied), key=key)
        if value != applied:
            self.typed[label] = value
        return value

    def table(self, applied: pd.DataFrame) -> pd.DataFrame:
        key = self._key("table")
        start = pd.DataFrame(self._start(key, "table", None) or applied, columns=applied.columns)
        table = st.data_editor(start, num_rows="dynamic", hide_index=True, key=key).reset_index(drop=True)
        if (rows := _rows(table)) != _rows(applied):
            self.typed["table"] = rows
        return table

    def buttons(self, actions: dict[str, Callable[[], Network]]) -> None:
        self.bench.typed.pop(self.name, None)
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = [
                change
                for place, (label, change) in enumerate(actions.items())
                if st.button(label, type="secondary" if place else "primary")
            ]
            if self.typed:
                self.bench.typed[self.name] = self.typed
                st.button("Undo my typing", key=self._key("undo"), on_click=self._clear)
                st.markdown(":orange-badge[Not applied yet]", width="content")
        keep("network", self.bench)
        for change in pressed:
            self.bench.attempt(change, self._clear)

    def _clear(self) -> None:
        self.bench.typed.pop(self.name, None)
        st.session_state["editor round"] = st.session_state.get("editor round", 0) + 1

    def _key(self, part: str) -> str:
        return f"editor {self.name} {part} {st.session_state.get('editor round', 0)}"

    def _start(self, key: str, part: str, applied: Any) -> Any:
        """A widget must keep its starting value for as long as it is shown."""
        if key not in st.session_state:
            st.session_state[f"{key} start"] = self.before.get(part, applied)
        return st.session_state[f"{key} start"]


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def edit_clues(bench: Workbench) -> None:
    network = bench.network
    clues = {clue.title: clue for clue in network.clues}
    clues |= {f"＋ Add: {clue.title}": clue for clue in editing.NEW_CLUES if clue.title not in clues}
    title = bench.clue if bench.clue in clues else network.clues[0].title
    st.selectbox(
        "Clue to edit or add",
        clues,
        key=show_as("edited clue", title),
        on_change=lambda: setattr(bench, "clue", st.session_state["edited clue"]),
        width=340,
    )
    clue = clues[title]
    existing = clue in network.clues
    last = len(network.clues) + (not existing)
    matrix = editing.matrix_table(network, clue)
    form = _Form(bench, clue, list(matrix))
    with st.container(border=True):
        with st.container(horizontal=True):
            words = {
                "label": form.field(partial(st.text_input, max_chars=200, width=240), "Name", clue.title),
                "description": form.field(st.text_input, "One-line description", clue.description),
            }
            places = partial(st.number_input, min_value=1, width=150)
            place = form.field(places, "Place in the order", network.clues.index(clue) + 1 if existing else last)
        st.caption(_guidance(network, clue))
        table = form.table(matrix)

        def apply() -> Network:
            changed = editing.with_clue(network, clue, table, place, **words)
            bench.clue = words["label"]
            return changed

        remove = partial(editing.without_clue, network, clue.name)
        form.buttons({"Apply": apply, "Remove the clue": remove} if existing else {"Add the clue": apply})


def _guidance(network: Network, clue: Clue) -> str:
    given = f" and each outcome of {plain(network.by_name[clue.parent].title)}" if clue.parent else ""
    flat = "" if clue in network.clues else " Equal columns tell nothing until you change them or learn them."
    return f"The chance of each outcome, for each diagnosis{given}. Every “If” column must sum to 1.{flat}"


def edit_prior_and_bands(bench: Workbench) -> None:
    network = bench.network
    form = _Form(bench, network.prior, network.bands)
    with st.container(border=True):
        percentages = partial(st.number_input, min_value=0.01, max_value=99.99, step=1.0, width=260)
        was = min(max(100 * network.prior.malignant, 0.01), 99.99)
        prior = round(form.field(percentages, "Prior: % malignant before any clue", was) / 100, 12)
        bands = form.table(editing.bands_table(network))
        form.buttons(
            {"Apply the prior and bands": lambda: editing.with_prior(editing.with_bands(network, bands), prior)}
        )
