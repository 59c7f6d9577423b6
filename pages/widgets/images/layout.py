"""Saying what the images are, and checking that by eye before they are measured."""

import io
from math import ceil
from typing import Any

import pandas as pd
import streamlit as st

from biopsybench.imaging.cells import preview_cell
from biopsybench.imaging.extraction import flipped_warning, group_by_file, preview
from biopsybench.imaging.labels import Label, Layout, read_labels, recognise, y_origin
from biopsybench.imaging.sources import open_source
from biopsybench.prose import quoted
from pages.widgets.text import plain

_PREVIEWED = 3


def layout_form(cells: pd.DataFrame, kind: str, key: str) -> Layout | None:
    """Return None while a column that is needed is not chosen."""
    found, names = recognise(cells), list(cells.columns)

    def column(part: str, label: str, **look: Any) -> Any:
        # A box can be emptied only if it has no index of its own.
        st.session_state.setdefault(f"{part} {key}", found.get(part))
        return st.selectbox(label, names, None, key=f"{part} {key}", width=170, **look)

    if not found.keys() >= ({"file", "x", "y"} if kind == "mammograms" else {"file"}):
        st.dataframe(cells.head(_PREVIEWED))
    chosen: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen["file"] = column("file", "Image's file name")
        if kind == "slides":
            chosen["material"] = "nuclei"
            chosen["mask"] = column("mask", "Label mask's file name", placeholder="Find the nuclei")
            chosen["smallest"] = st.number_input("Smallest nucleus (pixels)", 4, 500, 8, key=f"least {key}", width=170)
        else:
            chosen["lesion_type"] = column("lesion_type", "Calcification or mass", placeholder="Not given")
        if kind == "mammograms":
            chosen["centre"] = column("x", "Centre x"), column("y", "Centre y")
            chosen["radius"] = column("radius", "Radius in pixels", placeholder="Not given")
            chosen["y_from"] = st.segmented_control(
                "y counts from the",
                ["top", "bottom"],
                default=y_origin(found.get("y", "")),
                required=True,
                format_func="{} left".format,
                key=f"y from {key}",
            )
        chosen["bits"] = st.selectbox(
            "Bits in use",
            [8, 10, 12, 14, 16],
            None,
            placeholder="From the images",
            help="For 16-bit files that do not say. By default, the fewest bits that hold the brightest of them.",
            key=f"bits {key}",
            width=170,
        )
    if None in (chosen["file"], *chosen.get("centre", ())):
        st.info(f"Choose the column of file names{', and those of the centre' if kind == 'mammograms' else ''}.")
        return None
    return Layout(**chosen)


def show_previews(images: bytes, cells: pd.DataFrame, layout: Layout, key: str) -> None:
    with open_source(io.BytesIO(images)) as source:
        files = group_by_file(read_labels(cells, layout), source)
    if absent := [name for name in files if name not in source.sizes]:
        st.warning(f"These labels match no image, or several, and will be left out: {plain(quoted(absent, 5))}.")
    present = [labels for name, labels in files.items() if name in source.sizes]
    if not present:
        return
    if layout.centre:
        st.markdown("Each yellow circle should lie on its lesion. The blue square is what will be cut.")
    elif layout.material == "nuclei":
        st.markdown("Each outline should follow one nucleus. If they do not, give label masks made in another tool.")
    drawings = st.container()
    pages = ceil(len(present) / _PREVIEWED)
    page = st.pagination(pages, key=f"preview {len(present)}") if pages > 1 else 1
    flipped = []
    shown = present[(page - 1) * _PREVIEWED : page * _PREVIEWED]
    for column, labels in zip(drawings.columns(_PREVIEWED), shown, strict=False):
        with column:
            picture, notes, flips = _drawn(key, labels, layout, images)
            flipped += flips
            if picture:
                st.image(picture, width="stretch", alt=f"The image of row {labels[0].row}")
            st.caption(plain(labels[0].file))
            for row, note in notes.items():
                st.warning(f"Row {row}: {plain(note)}.")
    if warning := flipped_warning(flipped, layout.y_from):
        drawings.warning(warning)


@st.cache_data(max_entries=30, scope="session", show_spinner="Reading the image")
def _drawn(key: str, labels: list[Label], layout: Layout, _images: bytes) -> tuple[str, dict[int, str], list[bool]]:
    with open_source(io.BytesIO(_images)) as source:
        found = preview(source, labels, layout)
    return preview_cell(found.draw()) if found.draw else "", found.cautions | found.problems, found.flipped
