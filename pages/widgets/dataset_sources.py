"""The ways to add a dataset: an example, a file, or another dataset with its roles changed."""

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.tables.examples import EXAMPLES, load_example
from pages.widgets import session
from pages.widgets.pickers import remember
from pages.widgets.text import plain
from pages.widgets.upload import clear_upload, confirm_dataset, finish_upload, has_upload, upload_table

if TYPE_CHECKING:
    from biopsybench.tables.choices import Choices
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.schema import Schema
    from biopsybench.tables.table import Table

_UPLOAD = "data"
_REVISION = "dataset being revised"


def is_adding() -> bool:
    return has_upload(_UPLOAD) or _REVISION in st.session_state


def add_data() -> None:
    if _REVISION in st.session_state:
        _revise()
        return
    if not is_adding():
        _examples()
        st.subheader("Or use your own", anchor=False)
    if table := upload_table(_UPLOAD):
        _confirm_and_save(table)
    elif is_adding():
        st.button("Cancel", on_click=_cancel)


def go_to_training(id: str) -> None:
    remember("dataset", id)
    st.switch_page("pages/train.py", query_params={"dataset": id})


def _examples() -> None:
    st.subheader("Start with an example", anchor=False)
    _cards([name for name, example in EXAMPLES.items() if example.topic == "diagnosis"], prominent=True)
    with st.expander("Prognosis examples: recurrence and lymph nodes"):
        for topic in ("prognosis", "validation"):
            _cards([name for name, example in EXAMPLES.items() if example.topic == topic], prominent=False)


def _cards(names: list[str], prominent: bool) -> None:
    for name, place in zip(names, st.columns(len(names), border=True), strict=True):
        place.markdown(f"**{plain(EXAMPLES[name].title)}**")
        place.container(height="stretch").caption(plain(EXAMPLES[name].about))
        buttons = place.container(horizontal=True, gap="xsmall")
        train = buttons.button("Train on it", type="primary" if prominent else "secondary", key=f"train on {name}")
        if buttons.button("Look first", key=f"look at {name}") or train:
            with st.spinner("Loading the example…"):
                id = session.workspace().add_dataset(load_example(name, session.site().store.pseudonym_key))
            _open(id, train)


def _open(id: str, train: bool) -> None:
    st.session_state["datasets added"] = st.session_state.get("datasets added", 0) + 1
    if train:
        go_to_training(id)
    remember("dataset", id)
    st.rerun()


def _confirm_and_save(table: "Table", start: "Choices | None" = None, source: "Schema | None" = None) -> None:
    from biopsybench.tables.remembering import with_provenance

    dataset = confirm_dataset(table, _UPLOAD, start=start)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name = row.text_input("Name", table.name, max_chars=200, width=280, key=f"name of {table.name}")
    train = row.button("Save and train", type="primary", disabled=dataset is None)
    if (row.button("Save the dataset", disabled=dataset is None) or train) and dataset is not None:
        schema = with_provenance(dataset.schema, source) if source else dataset.schema
        named = replace(dataset, schema=schema.model_copy(update={"name": name}))
        with st.spinner("Saving…"):
            id = session.workspace().add_dataset(named)
        finish_upload(_UPLOAD, id)
        st.session_state.pop(_REVISION, None)
        _open(id, train)
    row.button("Cancel", on_click=_cancel)
    st.caption("Nothing is stored until you save, and the file itself never is.")


def start_revising(dataset: "Dataset", id: str) -> None:
    from biopsybench.tables.remembering import reopened

    st.session_state[_REVISION] = (id, *reopened(dataset))


def _revise() -> None:
    id, table, start = st.session_state.pop(_REVISION)
    # Opening it again checks that it has not been deleted, nor its sharing stopped.
    schema = session.workspace().dataset(id).schema
    st.session_state[_REVISION] = id, table, start
    st.markdown(f"The changes are saved as a new dataset, so studies of “{plain(schema.name)}” stay as they are.")
    _confirm_and_save(table, start, schema)


def _cancel() -> None:
    clear_upload(_UPLOAD)
    st.session_state.pop(_REVISION, None)
