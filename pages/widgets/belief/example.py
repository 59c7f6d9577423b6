"""A small belief network to try, for a visitor who has no workspace."""

import streamlit as st

from biopsybench.belief.cases import Case
from biopsybench.belief.files import shipped_network
from biopsybench.belief.sheets import Sheet
from pages.widgets.belief.answer import show_answer
from pages.widgets.belief.form import clue_form, clue_styles

CLUES = 4
KEY = "example"


def live_example() -> None:
    """Show the first few of Hamilton's clues beside the answer. What is clicked stays in this visit."""
    whole = shipped_network()
    network = whole.model_copy(update={"clues": whole.clues[:CLUES]})
    clue_styles(network, KEY)
    _desk(st.session_state.setdefault("example sheet", Sheet(case=Case(network=network))))


@st.fragment
def _desk(sheet: Sheet) -> None:
    with st.container(key=f"belief-desk-{KEY}"):
        left, right = st.columns([5, 3])
        with left:
            clue_form(sheet, KEY)
        with right:
            show_answer(sheet.case, KEY, brief=True)
