"""An answer in plain words, with its key figures. Diagnosis and prognosis share it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.prose import INTERVAL
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.evaluation.estimate import Estimate

Figures = dict[str, tuple["Estimate", str]]


def show_card(answer: str, figures: Figures, sentences: Sequence[str], cautions: Sequence[str]) -> None:
    with st.container(border=True):
        st.subheader(plain(answer), anchor=False)
        show_figures(figures)
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))
        if cautions:
            st.caption(" ".join(map(plain, cautions)))


def show_figures(figures: Figures) -> None:
    """Show each estimate large, under its caption and in its format."""
    for column, (label, (estimate, shown)) in zip(st.columns(len(figures)), figures.items(), strict=True):
        value, _, interval = estimate.text(shown, INTERVAL).partition(" (")
        with column.container(gap=None):
            # A metric cuts its own label short on a tablet.
            st.markdown(f":small[{plain(label)}]")
            st.metric(plain(label), value, label_visibility="collapsed")
            st.caption(interval.removesuffix(")") or plain(estimate.note or "Interval pending"))
