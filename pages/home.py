"""The demonstration. It is public, and nothing that a visitor does here is stored."""

import streamlit as st

from biopsybench.reports.demonstration.story import shipped_story

st.title("Could a model spare women a breast biopsy without missing cancers?")
story = shipped_story()
st.markdown(
    f"A real study in five minutes, on {story.prevalence.n:,} public mammographic masses with known pathology. "
    "The model on trial is **gp**, a short formula found by genetic programming. "
    "It is judged only on cases that it never saw."
)

# The title is on screen before the tables and charts are loaded.
from pages.widgets import demonstration  # noqa: E402

demonstration.show_answer(story)
for number, (question, show) in enumerate(demonstration.STEPS.items(), 1):
    st.header(f"{number}. {question}", anchor=f"step-{number}")
    show(story)
demonstration.show_ending(story)
