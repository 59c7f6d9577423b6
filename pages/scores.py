"""Scores from elsewhere: a whole comparison without training, alone or beside a study."""

import streamlit as st

from pages.widgets.outside_scores import scores_alone, scores_joined

st.title("How good are scores that were made elsewhere?")
st.write("Upload a vendor's scores, a second reader's, or those of a model from another tool. Higher means riskier.")
ways = {"alone": "The file has the outcome", "joined": "Join them to a study"}
way = st.segmented_control(
    "Where does the outcome come from?",
    ways,
    default="joined" if "study" in st.query_params else "alone",
    required=True,
    format_func=ways.__getitem__,
    key="scores way",
)

if way == "alone":
    scores_alone()
else:
    scores_joined()
