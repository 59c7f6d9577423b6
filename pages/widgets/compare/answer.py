"""The answer, in plain words."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.figures.tables import COUNT, SHARE
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.evaluation.headline import Headline


def show_headline(headline: "Headline") -> None:
    with st.container(border=True):
        st.subheader(plain(headline.answer), anchor=False)
        figures = [(headline.spared, COUNT), (headline.missed, COUNT), (headline.risk, SHARE)]
        for column, label, (estimate, shown) in zip(st.columns(3), headline.labels, figures, strict=True):
            value, _, interval = estimate.text(shown, "95% interval ").partition(" (")
            with column.container(gap=None):
                st.metric(plain(label), value)
                st.caption(
                    interval.removesuffix(")") or ("Interval pending" if estimate.defined else plain(estimate.note))
                )
        st.markdown(" ".join(map(plain, headline.sentences[1:])))
        if headline.cautions:
            st.caption(" ".join(map(plain, headline.cautions)))
