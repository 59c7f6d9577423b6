"""The switch that asks how much is lost without the lymph-node count, and its answer."""

import streamlit as st

from biopsybench.figures.prognosis_tables import omissions_table
from biopsybench.prognosis.nodes import node_inputs
from biopsybench.studies.omissions import NODE_COUNT, omissions
from biopsybench.studies.results import StudyResult
from pages.widgets.session import workspace
from pages.widgets.starting import start_and_watch
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_omissions(study_id: str, result: StudyResult) -> None:
    if found := omissions(result):
        st.header(plain(f"How much is lost without {found[0].what}?"), anchor=False)
        st.markdown(f"**{plain(found[0].sentence)}** {plain(found[0].caution)}")
        show_table(omissions_table(found), "Concordance with and without")
    elif result.trained and (nodes := node_inputs(result.dataset)) and len(nodes) < result.dataset.inputs.shape[1]:
        st.header(f"How much is lost without {NODE_COUNT}?", anchor=False)
        st.write("Counting the nodes takes an operation. To see what it adds, train each model again without it.")
        if st.button(f"Train with and without {NODE_COUNT}", icon=":material/play_arrow:"):
            _train_without(study_id, nodes)


def _train_without(study_id: str, nodes: list[str]) -> None:
    info = workspace().study(study_id)
    whole = info.study.model_copy(update={"models": tuple(each for each in info.study.models if not each.without)})
    start_and_watch(info.dataset_id, whole.also_without(nodes), f"With and without {NODE_COUNT}: {info.name}")
