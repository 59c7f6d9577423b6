"""Formula: what genetic programming evolved, how short it can be, and how to take it away."""

import streamlit as st

from pages.widgets.model_picker import pick_trained
from pages.widgets.pickers import nothing_yet, pick_study
from pages.widgets.text import plain

st.title("What formula did evolution find?")
info, result = pick_study()
for failed in result.study.evolving:
    if failed in result.failures:
        st.error(f"{plain(failed)} failed, so it has no formula. {plain(result.failures[failed])}")
labels = result.evolved
if not labels:
    nothing_yet("This study has no evolved formula. Choose another, or train GP or DGP.", "train", "Train models")

# Loaded only now, so that an empty page opens at once.
from pages.widgets.formula import show_formula  # noqa: E402
from pages.widgets.formula_explorer import pick_from_front, show_answer, show_tabs  # noqa: E402

label = pick_trained(result, labels, info.id) if len(labels) > 1 else labels[0]

answer = st.container()
# A button comes and goes here, which would otherwise move the tabs and make them lose the focus.
with st.container():
    explored = pick_from_front(info, result, label)
with answer:
    show_answer(explored)
    show_formula(explored.model, {column.name: column.unit for column in result.dataset.schema.columns})
show_tabs(explored)
