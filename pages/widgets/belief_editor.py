"""Editing a network. Changes gather in a draft until they are saved as a version."""

from collections.abc import Callable
from typing import Literal

import streamlit as st
from pydantic import BaseModel

from biopsybench.belief import editing
from biopsybench.belief.network import Clue, Network
from biopsybench.errors import InputError
from pages.widgets.text import plain


class Workbench(BaseModel):
    format: Literal[1] = 1
    opened: Network
    network: Network

    @property
    def unsaved(self) -> bool:
        return self.network != self.opened

    def open(self, network: Network) -> None:
        self.opened = self.network = network

    def attempt(self, change: Callable[[], Network]) -> None:
        """Make a change, or say here why not, leaving all that she typed in place."""
        try:
            self.network = change()
        except InputError as error:
            st.error(plain(error))
        else:
            st.rerun()


def edit_clues(bench: Workbench) -> None:
    network = bench.network
    clues = {clue.title: clue for clue in network.clues}
    clues |= {f"＋ Add: {clue.title}": clue for clue in editing.NEW_CLUES if clue.title not in clues}
    clue = clues[st.selectbox("Clue to edit or add", clues, key="edited clue", width=340)]
    existing = clue in network.clues
    # The key changes with the clue, since an editor would replay its edits on the next table.
    key = f"{hash(clue.model_dump_json())} {network.clues.index(clue) if existing else None}"
    with st.form(f"clue {key}"):
        with st.container(horizontal=True):
            label = st.text_input("Name", clue.title, max_chars=100, width=240, key=f"name {key}")
            description = st.text_input("One-line description", clue.description, max_chars=200, key=f"about {key}")
            last = len(network.clues) + (not existing)
            now = network.clues.index(clue) + 1 if existing else last
            place = st.number_input("Place in the order", 1, last, now, width=150, key=f"place {key}")
        st.caption(_guidance(network, clue))
        matrix = editing.matrix_table(network, clue)
        table = st.data_editor(matrix, num_rows="dynamic", hide_index=True, key=f"matrix {key}")
        with st.container(horizontal=True):
            applied = st.form_submit_button("Apply" if existing else "Add the clue", type="primary")
            removed = existing and st.form_submit_button("Remove the clue")
    if applied:
        bench.attempt(lambda: editing.with_clue(network, clue, table, place, label=label, description=description))
    if removed:
        bench.attempt(lambda: editing.without_clue(network, clue.name))


def _guidance(network: Network, clue: Clue) -> str:
    given = f" and each outcome of {plain(network.by_name[clue.parent].title)}" if clue.parent else ""
    flat = "" if clue in network.clues else " Equal columns tell nothing until you change them or learn them."
    return f"The chance of each outcome, for each diagnosis{given}. Every “If” column must sum to 1.{flat}"


def edit_prior_and_bands(bench: Workbench) -> None:
    network = bench.network
    key = hash((network.prior, network.bands))
    with st.form(f"bands {key}"):
        was = 100 * network.prior.malignant
        prior = st.number_input(
            "Prior: % malignant before any clue",
            0.01,
            99.99,
            min(max(was, 0.01), 99.99),
            1.0,
            width=260,
            key=f"prior {key}",
        )
        bands = st.data_editor(editing.bands_table(network), num_rows="dynamic", hide_index=True, key=f"limits {key}")
        applied = st.form_submit_button("Apply the prior and bands", type="primary")
    if applied:
        bench.attempt(lambda: editing.with_prior(editing.with_bands(network, bands), round(prior / 100, 12)))
