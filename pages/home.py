"""The demonstration. It is public, and nothing that a visitor does here is stored."""

import streamlit as st

from biopsybench.reports.demonstration.story import shipped_story
from pages.widgets.compare.answer import show_headline
from pages.widgets.session import visitor

st.title("Could a model spare women a breast biopsy without missing cancers?")
story = shipped_story()
st.markdown(
    f"A real study in five minutes, on {story.prevalence.n:,} public mammographic masses with known pathology. "
    "The model on trial is **gp**, a short formula found by genetic programming. "
    "It is judged only on cases that it never saw."
)
show_headline(story.answer)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.markdown("[See how it gets there ↓](#step-1)", width="content")
    if visitor().has_workspace:
        st.page_link("pages/data.py", label="Try your own data", icon=":material/arrow_forward:")

# The answer is on screen before the tables and charts are loaded.
from pages.widgets import demonstration  # noqa: E402

for number, (question, show) in enumerate(demonstration.STEPS.items(), 1):
    st.header(f"{number}. {question}", anchor=f"step-{number}")
    show(story)
demonstration.show_ending(story)
