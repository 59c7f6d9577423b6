"""The answer for a binary outcome."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.prose import COUNT, SHARE
from pages.widgets.answer_card import show_card
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.evaluation.headline import Headline
    from biopsybench.reports.demonstration.story import Answer


def show_headline(headline: "Headline | Answer") -> None:
    if headline.in_short:
        st.markdown(f"**{plain(headline.in_short)}**")
    figures = [(headline.spared, COUNT), (headline.missed, COUNT), (headline.risk, SHARE)]
    labelled = dict(zip(headline.labels, figures, strict=True))
    show_card(headline.answer, labelled, headline.sentences[1:], headline.cautions)
