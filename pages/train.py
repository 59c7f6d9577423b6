"""Train: choose models, start a study and watch it."""

from contextlib import suppress

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.tables.summary import headline, roles_in_words
from pages.widgets.pickers import pick_dataset
from pages.widgets.session import workspace
from pages.widgets.starting import start_and_watch
from pages.widgets.study_form import study_form
from pages.widgets.study_list import list_studies
from pages.widgets.study_progress import show_study
from pages.widgets.text import plain

st.title("Which models should be put to the test?")

watched = {info.id: info for info in workspace().studies(3, status=("queued", "running")) if info.access == "own"}
if linked := st.query_params.get("study") or st.session_state.get("started study"):
    with suppress(InputError):
        watched[linked] = workspace().study(linked)
with st.container():
    for info in watched.values():
        show_study(info)
        if info.status in ("queued", "running"):
            st.session_state["started study"] = info.id

info_of_data, dataset = pick_dataset()
st.caption(plain(f"{headline(dataset)} {roles_in_words(dataset)}"))
choices, start, details = st.container(), st.container(horizontal=True, vertical_alignment="bottom"), st.container()
with choices:
    study = study_form(dataset, details)
if study:
    suggested_name = f"{info_of_data.name}: {', '.join(choice.label for choice in study.models)}"[:200]
    name = start.text_input("Name of the study", placeholder=suggested_name, max_chars=200)
    if start.button("Train", type="primary", icon=":material/play_arrow:"):
        try:
            start_and_watch(info_of_data.id, study, name.strip() or suggested_name)
        except InputError as error:
            choices.error(plain(error))

list_studies()
