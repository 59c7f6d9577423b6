"""Explain: the inputs that a model relies on, and its own view of its reasoning."""

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.figures.explanations import importance_figure
from biopsybench.studies.explanations import chosen_settings
from biopsybench.studies.importance import describe_importance, permutation_importance
from biopsybench.tables.export import to_csv
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.model_picker import pick_trained
from pages.widgets.model_views import show_choices, show_view
from pages.widgets.pickers import nothing_yet, pick_study
from pages.widgets.text import plain

MOST_INPUTS = 12

st.title("What does the model base its answer on?")
info, result = pick_study()
measure = "concordance" if info.outcome_kind == "censored" else "AUC"
for failed, reason in result.failures.items():
    st.error(f"{plain(failed)} failed, so there is nothing to explain. {plain(reason)}")
if not result.trained:
    nothing_yet("This study has no trained model to look into. Choose another, or train one.", "train", "Train models")

label = pick_trained(result, result.trained, info.id)
entry = result.entry(label)
st.caption(f"{plain(entry.description)} Source: {plain(entry.source)}.")

st.header("Which inputs does it rely on?", anchor=False)
try:
    importance = permutation_importance(result, label)
except InputError as error:
    st.info(plain(error))
else:
    st.write(plain(describe_importance(importance, measure)))
    show(importance_figure(importance[:MOST_INPUTS], label, measure), "importance", about="What each input adds")
    left_out = f"These are the first {MOST_INPUTS} of {len(importance)} inputs. " * (len(importance) > MOST_INPUTS)
    st.caption(
        f"{left_out}Lines are 95% intervals, on {importance['n'][0]:,} held-out "
        f"{plain(result.dataset.schema.words.units)}. "
        f"The {measure} is the chance that the model ranks a pair with different outcomes rightly. "
        "Inputs that carry the same information can each look unimportant."
    )
    download("Importance (CSV)", "importance.csv", lambda: to_csv(importance), item_id=info.id)

if len(tuned := chosen_settings(result, label)):
    st.header("Which settings did tuning choose?", anchor=False)
    show_choices("Settings", tuned)

show_view(result, label, info.id)
st.caption("Importance is measured on held-out cases. The other views describe the model trained on all the cases.")
st.page_link("pages/compare.py", label="See how well it does", icon=":material/arrow_forward:")
