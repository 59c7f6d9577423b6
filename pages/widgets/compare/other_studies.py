"""Laying other studies of the same cases beside this one."""

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.store.studies import StudyInfo
from biopsybench.studies.combine import combine
from biopsybench.studies.results import StudyResult
from pages.widgets.pickers import distinct_names, finished_studies
from pages.widgets.session import workspace
from pages.widgets.text import plain


def choose_other_studies(info: StudyInfo) -> dict[str, str]:
    """Return the name of each chosen study, by its id."""
    names = distinct_names(finished_studies(info.outcome_kind))
    names.pop(info.id, None)
    # The address keeps the choice through a refresh. Streamlit's own binding would put the studies' names there.
    key = f"beside {info.id}"
    st.session_state.setdefault(key, [id for id in st.query_params.get_all(key) if id in names])
    chosen = st.multiselect(
        "Studies of the same cases", names, format_func=names.__getitem__, key=key, persist_state="session"
    )
    if chosen != st.query_params.get_all(key):
        st.query_params[key] = chosen
    st.page_link("pages/scores.py", label="Join scores made elsewhere", query_params={"study": info.id})
    return {id: names[id] for id in chosen if id in names}


def with_other_studies(result: StudyResult, names: dict[str, str]) -> StudyResult:
    others = {name: workspace().result(id) for id, name in names.items()}
    if not others:
        st.session_state.pop("combined", None)
        return result
    parts, combined = st.session_state.get("combined", (None, result))
    if parts != (result, others):
        try:
            combined = combine(result, others)
        except InputError as error:
            st.error(plain(error))
            return result
        st.session_state["combined"] = (result, others), combined
    return combined
