"""The images by outcome, with a model's worst mistakes first. They travel inside the page, at no address."""

from collections.abc import Callable
from math import ceil

import pandas as pd
import streamlit as st

from biopsybench.imaging.cells import PATCHES, PREVIEW, THREE_BITS
from biopsybench.imaging.drawing import show_patches, show_three_bits
from biopsybench.imaging.labels import type_column
from biopsybench.prose import capital
from biopsybench.tables.dataset import Dataset
from pages.widgets.text import plain

_VIEWS: dict[str, tuple[str, Callable[[str], str], str]] = {
    "Region": (PREVIEW, str, "Each region as it was cut. Rows are those of the labels table."),
    "3-bit image": (THREE_BITS, show_three_bits, "The eight grey levels that the single-stage network starts from."),
    "Patches": (
        PATCHES,
        show_patches,
        "All that the two-stage network sees: twenty 8 × 8 patches at the brightest spots, enlarged and stretched.",
    ),
}


@st.fragment
def show_gallery(dataset: Dataset, ranked: pd.DataFrame | None, key: str) -> None:
    """`ranked` is from `honesty.worst_first`. Without it, the images are in the labels' order."""
    regions = THREE_BITS in dataset.cells
    if regions:
        view = st.segmented_control("Show", _VIEWS, default="Region", required=True, key="gallery view")
        column, render, explanation = _VIEWS[view]
    else:
        column, render = PREVIEW, str
        explanation = "The outlines that were measured. If they are wrong, add the slides again with label masks."
    st.caption(explanation)
    cases = dataset.cases[["truth"]] if ranked is None else ranked
    words, (shown, width) = dataset.schema.words, (6, 136) if regions else (3, 290)
    for truth, word, other, order in [
        (1, words.positive, words.negative, "lowest"),
        (0, words.negative, words.positive, "highest"),
    ]:
        group = cases[cases["truth"] == truth]
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            first = "" if ranked is None else f", {order} score first"
            st.markdown(f"**{plain(capital(word))}** ({len(group):,}){first}", width="content")
            pages = ceil(len(group) / shown)
            page = st.pagination(pages, max_visible_pages=5, key=f"gallery {key} {truth}") if pages > 1 else 1
        with st.container(horizontal=True):
            for row, case in group.iloc[(page - 1) * shown : page * shown].iterrows():
                with st.container(width=width, gap="xxsmall"):
                    st.image(render(dataset.cells.at[row, column]), width=width, alt=f"Row {row}, {word}")
                    st.caption(_caption(dataset, row, case, other))


def _caption(dataset: Dataset, row: int, case: pd.Series, other: str) -> str:
    kind = type_column(dataset)
    lines = [f"Row {row}" + (f" · {plain(dataset.cells.at[row, kind.name])}" if kind else "")]
    if "score" in case:
        side = "Below" if case["truth"] else "Above"
        lines += [f"**Score {case['score']:.2f}**", f"{side} {case['ranked_wrongly']:.0%} of {plain(other)}"]
    return "  \n".join(lines)
