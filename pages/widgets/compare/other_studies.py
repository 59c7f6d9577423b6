"""Laying other studies of the same cases beside this one."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from biopsybench.errors import InputError
from biopsybench.store.studies import StudyInfo
from biopsybench.studies.combine import combine
from biopsybench.studies.results import StudyResult
from pages.widgets.pickers import distinct_names, finished_studies
from pages.widgets.session import workspace
from pages.widgets.state import held, let_go
from pages.widgets.text import plain


def choose_other_studies(info: StudyInfo, line: DeltaGenerator) -> dict[str, str]:
    """Return the name of each chosen study, by its id. A button in `line` reveals the list."""
    key, asked = f"beside {info.id}", f"adding to {info.id}"
    if line.button("Add studies", icon=":material/add:"):
        st.session_state[asked] = not st.session_state.get(asked)
    if not (st.session_state.get(asked) or st.session_state.get(key) or key in st.query_params):
        return {}
    st.session_state.setdefault(asked, True)
    names = distinct_names(finished_studies(info.outcome_kind))
    names.pop(info.id, None)
    # The address keeps the choice through a refresh. Streamlit's own binding would put the studies' names there.
    st.session_state.setdefault(key, [id for id in st.query_params.get_all(key) if id in names])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect(
            "Other studies of the same cases",
            names,
            format_func=names.__getitem__,
            placeholder="Choose" if names else "There is no other study yet",
            key=key,
            persist_state="session",
        )
        st.page_link("pages/scores.py", label="Join scores made elsewhere", query_params={"study": info.id})
    if chosen != st.query_params.get_all(key):
        st.query_params[key] = chosen
    return {id: names[id] for id in chosen if id in names}


def with_other_studies(result: StudyResult, names: dict[str, str]) -> StudyResult:
    others = {name: workspace().result(id) for id, name in names.items()}
    if not others:
        let_go("combined")
        return result
    try:
        return held("combined", (result, others), lambda: combine(result, others))
    except InputError as error:
        st.error(plain(error))
        return result
