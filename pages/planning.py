"""Planning: how many cases a study needs, by Riley's criteria and from a learning curve."""

import streamlit as st

from pages.widgets.learning import show_learning
from pages.widgets.pickers import pick_dataset
from pages.widgets.sample_size import show_sample_size
from pages.widgets.session import workspace

st.title("How many cases does a study like this need?")
picked = pick_dataset(label="Start from these data") if workspace().datasets() else None
show_sample_size(picked)

st.header("Would more cases help?", anchor=False)
if picked:
    show_learning(picked)
else:
    st.info("A learning curve needs data. With some, the figures above also start from yours.")
    st.page_link("pages/data.py", label="Choose data", icon=":material/arrow_forward:")
