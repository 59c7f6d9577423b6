"""From an example or an upload to a background task."""

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from biopsybench.errors import InputError
from pages.widgets.downloads import download
from pages.widgets.images.tasks import LABELS, start_task
from pages.widgets.upload import confirm_dataset, upload_table

if TYPE_CHECKING:
    import pandas as pd

    from biopsybench.imaging.labels import Layout
    from biopsybench.tables.dataset import Dataset

_KINDS = {"regions": "Mammogram regions", "mammograms": "Whole mammograms", "slides": "FNA slides"}
OWN, EXAMPLE = "My own files", "A synthetic example"
_NEEDS = {
    "regions": "Each image is one lesion, already cut out. The labels give its file name, patient and outcome.",
    "mammograms": "The labels give each lesion's file name, patient, outcome, centre and radius.",
    "slides": "Each image is one stained field. The labels give its file name, patient, outcome and any label mask.",
}


def add_images() -> None:
    st.markdown("Images become an ordinary dataset, which any model can be trained on and compared with.")
    with st.container(horizontal=True, gap="medium"):
        kind = st.segmented_control(
            "The images are", _KINDS, default="regions", required=True, format_func=_KINDS.__getitem__, key="image kind"
        )
        origin = st.segmented_control("Start from", [OWN, EXAMPLE], default=OWN, required=True, key="image origin")
    st.caption(_NEEDS[kind])
    if origin == EXAMPLE:
        _example(kind)
    else:
        _own_files(kind)


def _example(kind: Any) -> None:
    from biopsybench.imaging.examples import CREDIT, example_labels, example_zip
    from pages.widgets.images.layout import layout_form, show_previews

    with st.spinner("Drawing the example"):
        cells, labelled = example_labels(kind)
    st.info(CREDIT)
    if layout := layout_form(cells, kind, f"example {kind}"):
        show_previews(example_zip(kind), cells, layout, f"example {kind}")
        with st.container(horizontal=True):
            _offer_measuring(cells, labelled, layout, example_zip(kind))
            download("These images and their labels", f"synthetic-{kind}.zip", partial(example_zip, kind))


def _own_files(kind: str) -> None:
    files = st.file_uploader(
        "Images: one zip, or the files themselves",
        accept_multiple_files=True,
        help="PNG, PGM, TIFF, JPEG, BMP or DICOM. For more than the upload limit, use `biopsybench regions`.",
        key="image files",
    )
    table = upload_table(LABELS, "Labels table")
    if not files or table is None:
        return
    from biopsybench.imaging.labels import label_choices
    from biopsybench.imaging.sources import pack
    from biopsybench.tables.choices import Choices
    from pages.widgets.images.layout import layout_form, show_previews

    zipped = [file for file in files if file.name.lower().endswith(".zip")]
    if zipped and len(files) > 1:
        raise InputError("There is a zip among other files. Give one zip, or only the images themselves.")
    if len({file.name for file in files}) < len(files):
        raise InputError("Two images have the same name. Remove one, or give a zip that keeps their folders.")
    images = zipped[0].getvalue() if zipped else pack((file.name, file.getvalue()) for file in files)
    if layout := layout_form(table.cells, kind, f"{kind} {table.names}"):
        show_previews(images, table.cells, layout, " ".join(file.file_id for file in files))
        if labelled := confirm_dataset(table, LABELS, label_choices(layout, Choices()), trains=False):
            st.caption("The inputs are measured from the images. No DICOM header is kept, and the upload is erased.")
            _offer_measuring(table.cells, labelled, layout, images)


def _offer_measuring(cells: "pd.DataFrame", labelled: "Dataset", layout: "Layout", images: bytes) -> None:
    from biopsybench.imaging.labels import plan_extraction

    if st.button("Measure the images", type="primary"):
        start_task(labelled.schema.name, plan_extraction(cells, labelled, layout).model_dump(mode="json"), images)
