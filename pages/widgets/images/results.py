"""A dataset made from images: the answer, the checks that the papers left out, and the gallery."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.figures.images import lesion_types_table, swing_figure
from biopsybench.imaging.cells import REGIONS_ORIGIN, measurements
from biopsybench.imaging.honesty import Swing, by_lesion_type, swings, worst_first
from biopsybench.studies.image_variants import suggested_study
from biopsybench.tables.export import to_csv
from biopsybench.tables.summary import headline
from pages.widgets.charts import show
from pages.widgets.deleting import delete_control
from pages.widgets.downloads import download
from pages.widgets.findings import show_findings
from pages.widgets.images.gallery import show_gallery
from pages.widgets.model_picker import pick_trained
from pages.widgets.pickers import pick, remember
from pages.widgets.session import workspace
from pages.widgets.sharing import share_control
from pages.widgets.study_progress import show_study
from pages.widgets.tables import show_table
from pages.widgets.text import plain

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

    from biopsybench.store.datasets import DatasetInfo
    from biopsybench.studies.results import StudyResult
    from biopsybench.tables.dataset import Dataset


def show_results(listed: list["DatasetInfo"]) -> None:
    info = pick("dataset", "Images", listed, workspace().item)
    dataset = workspace().dataset(info.id)
    if dataset.schema.credit:
        st.caption(plain(dataset.schema.credit))
    studies = [each for each in workspace().studies(dataset_id=info.id) if each.study.split.trains]
    if not studies:
        st.subheader(plain(headline(dataset)), anchor=False)
    if studies and studies[0].status != "finished":
        show_study(studies[0])
    if finished := [study for study in studies if study.status == "finished"]:
        if finished[0].id == st.session_state.get("image study"):
            remember("study", st.session_state.pop("image study"))
        controls = st.container(horizontal=True, vertical_alignment="bottom")
        with controls:
            study = pick("study", "Study", finished, workspace().item)
        _study(study.id, workspace().result(study.id), controls)
        st.subheader("What went in?", anchor=False)
        st.markdown(plain(headline(dataset)))
        show_findings(dataset.schema.findings)
        with st.expander("Train again"):
            _offer_training(info, dataset)
    else:
        if not (studies and studies[0].status in ("queued", "running")):
            _offer_training(info, dataset)
        show_findings(dataset.schema.findings)
        st.subheader("The images", anchor=False)
        show_gallery(dataset, None, info.id)
    with st.container(horizontal=True):
        download("Measurements", "measurements.csv", lambda: to_csv(measurements(dataset)), item_id=info.id)
        share_control(info, link=f"images?dataset={info.id}")
        delete_control(info)


def _offer_training(info: "DatasetInfo", dataset: "Dataset") -> None:
    variants = sweep = False
    if dataset.schema.origin == REGIONS_ORIGIN:
        label = "Train the papers' networks"
        variants = st.toggle("Also raw pixels, and the first stage alone", True, help="What each paper compares with.")
        sweep = st.toggle("Also each size of single-stage network, from 20 to 80 hidden units")
    else:
        label = "Train on the 30 columns"
        st.caption("These depend on magnification and stain, so a model trained on WDBC is never applied to them.")
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button(label, type="primary", icon=":material/play_arrow:")
        st.page_link("pages/train.py", label="Choose other models, such as GP", query_params={"dataset": info.id})
    if clicked:
        study = suggested_study(dataset, variants, sweep)
        try:
            started = workspace().submit_study(info.id, study, f"{info.name[:200]}: {len(study.models)} models")
        except InputError as error:
            st.error(plain(error))
        else:
            st.session_state["image study"] = started
            st.rerun()


def _study(id: str, result: "StudyResult", controls: "DeltaGenerator") -> None:
    for label, reason in result.failures.items():
        st.error(f"{plain(label)} failed. {plain(reason)}")
    if not result.labels:
        return
    dataset, comparison = result.dataset, result.comparison()
    with controls:
        model = pick_trained(result, result.labels, id)
    swung = _swings(id, result)

    st.subheader(plain(swung[model].verdict), anchor=False)
    said = comparison.headline(result.rule, model)
    st.markdown(plain(said.answer))
    method = f"By {result.study.split.describe()}, with each patient's images on one side of every split."
    st.caption(plain(" ".join([method, *said.cautions])))
    st.page_link(
        "pages/compare.py", label="Compare the models", icon=":material/arrow_forward:", query_params={"study": id}
    )

    st.subheader("What does finding the cancers cost?", anchor=False)
    st.markdown("Flagging everything finds every cancer, so sensitivity means nothing without specificity beside it.")
    table = by_lesion_type(comparison, dataset, result.rule)
    shown = lesion_types_table(table[table["model"] == model], dataset.schema.words)
    show_table(shown.drop(columns="Model"), "Sensitivity and specificity by type of lesion")

    st.subheader("How far could a 20-case test mislead?", anchor=False)
    st.markdown(plain(swung[model].sentence))
    show(swing_figure(list(swung.values())), "twenty-case-tests", about="Each model's AUC beside that of 20-case tests")
    st.caption(
        "Published, on other images: 100% accuracy on 20 test cases, against 75% from raw pixels (Tsai), and 100% "
        "sensitivity, against 81% from one stage, with no specificity given (Zheng). Picking the best of several "
        "models after seeing the results adds more luck."
    )

    st.subheader("Where does it go wrong?", anchor=False)
    show_gallery(dataset, worst_first(result.predictions, model), f"{id} {model}")


@st.cache_data(max_entries=8, scope="session", show_spinner="Drawing small tests")
def _swings(id: str, _result: "StudyResult") -> dict[str, Swing]:
    return swings(_result.comparison(), _result.predictions, _result.dataset)
