"""The answer, in plain words."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.figures.tables import COUNT, SHARE
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.evaluation.estimate import Estimate
    from biopsybench.evaluation.headline import Headline
    from biopsybench.reports.demonstration.story import Answer


def show_headline(headline: "Headline | Answer") -> None:
    with st.container(border=True):
        st.subheader(plain(headline.answer), anchor=False)
        figures = [(headline.spared, COUNT), (headline.missed, COUNT), (headline.risk, SHARE)]
        show_figures(dict(zip(headline.labels, figures, strict=True)))
        st.markdown(" ".join(map(plain, headline.sentences[1:])))
        if headline.cautions:
            st.caption(" ".join(map(plain, headline.cautions)))


def show_figures(figures: dict[str, tuple["Estimate", str]]) -> None:
    """Show each estimate large, under its caption and in its format."""
    for column, (label, (estimate, shown)) in zip(st.columns(len(figures)), figures.items(), strict=True):
        value, _, interval = estimate.text(shown, "95% interval ").partition(" (")
        with column.container(gap=None):
            # A metric cuts its own label short on a tablet.
            st.markdown(f":small[{plain(label)}]")
            st.metric(plain(label), value, label_visibility="collapsed")
            st.caption(interval.removesuffix(")") or plain(estimate.note or "Interval pending"))
