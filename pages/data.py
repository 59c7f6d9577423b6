import streamlit as st

from pages.widgets.dataset_sources import add_data, go_to_training, is_adding, start_revising
from pages.widgets.deleting import delete_control
from pages.widgets.findings import show_findings
from pages.widgets.pickers import pick_dataset
from pages.widgets.session import workspace
from pages.widgets.sharing import share_control
from pages.widgets.text import plain

st.title("What is in your data?")
if is_adding() or not workspace().datasets():
    if st.query_params.pop("dataset", None) not in (None, st.session_state.get("chosen dataset")):
        st.error("The linked dataset has been deleted, or is not shared with you.")
    add_data()
    st.stop()

# A new key closes the panel once something has been added.
with st.expander(
    "Add an example or your own file", icon=":material/add:", key=f"add {st.session_state.get('datasets added')}"
):
    add_data()

info, dataset = pick_dataset()

from biopsybench.tables.summary import headline, roles_in_words  # noqa: E402 (the empty page need not wait for pandas)
from pages.widgets.dataset_view import show_contents  # noqa: E402

st.subheader(plain(headline(dataset)), anchor=False)
st.markdown(plain(roles_in_words(dataset)))
with st.container(horizontal=True):
    if st.button("Train models on it", type="primary", icon=":material/arrow_forward:"):
        go_to_training(info.id)
    if info.access == "own" and not dataset.with_role("image"):
        st.button("Change roles", icon=":material/edit:", on_click=start_revising, args=(dataset, info.id))
    share_control(info)
    delete_control(info)
show_findings(dataset.schema.findings)
show_contents(dataset, info.id)
if dataset.schema.credit:
    st.caption(f"Source: {plain(dataset.schema.credit)}")
