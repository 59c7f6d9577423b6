"""Compare: the answer first, and then the evidence for it."""

import streamlit as st

from pages.widgets.compare.other_studies import choose_other_studies, with_other_studies
from pages.widgets.pickers import pick_study
from pages.widgets.sharing import share_control
from pages.widgets.text import plain

title = st.empty()
title.title("Would a model spare biopsies without missing cancers?")
line = st.container(horizontal=True, vertical_alignment="bottom")
with line.container():
    info, result = pick_study()
actions = line.container(horizontal=True, width="content")
with st.container():
    others = choose_other_studies(info, actions)
with actions:
    share_control(info)
    if st.button("Report", icon=":material/description:"):
        st.switch_page("pages/report.py", query_params={"study": info.id})

if info.study.split.kind == "validation":
    from biopsybench.frozen.validation import validation_of

    if validation := validation_of(result):
        st.info(plain(" ".join(validation.sentences())), icon=":material/lock:")

result = with_other_studies(result, others)
for label, reason in result.failures.items():
    st.error(f"{plain(label)} failed, so it has no score. {plain(reason)}")
if not result.labels:
    st.page_link("pages/train.py", label="Train again with other models or settings")
elif info.outcome_kind == "censored":
    from pages.widgets.prognosis.sections import show_prognosis

    title.title(plain(f"How well would a model foresee {result.dataset.schema.words.endpoint}?"))
    show_prognosis(info.id, result)
else:
    from pages.widgets.compare.sections import show_comparison

    words = result.dataset.schema.words
    title.title(plain(f"Would a model spare {words.procedures} without missing {words.positive_plural}?"))
    show_comparison(info.id, result)
