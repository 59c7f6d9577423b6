"""What a network makes of a case. Nothing here needs a store."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from biopsybench.belief import wording
from biopsybench.belief.cases import Case
from biopsybench.belief.network import Network
from biopsybench.belief.reading import Reading
from biopsybench.errors import InputError
from biopsybench.figures.belief_curve import curve_svg
from biopsybench.figures.belief_schematics import data_uri
from biopsybench.prose import capital, chance
from pages.widgets.text import plain

_MEASURES = (
    ".belief-measures{display:flex;gap:4px;margin:0;padding:0;text-align:center;"
    "& div{flex:1;margin:0}& dt{font-size:.76rem;font-weight:400;line-height:1.15;min-height:2.3em;padding:0 .4em}"
    "& dd{font-size:1.25rem;font-weight:600;margin:0}}"
)


def show_answer(case: Case, key: str, brief: bool = False) -> None:
    with st.container(key=f"belief-answer-{key}", border=True, gap="xsmall"):
        try:
            reading = case.reading()
        except InputError as error:
            st.error(plain(error))
            return
        if reading is None:
            st.subheader("Inadequate (C1)", anchor=False)
            st.markdown(wording.INADEQUATE)
            return
        st.subheader(plain(wording.verdict(case, reading)), anchor=False)
        st.markdown(plain(wording.standing(case)))
        teaching_note(case.network)
        show_curves({"": reading})
        if not brief:
            cells = "".join(
                f'<div title="{meaning}"><dt>{label}</dt><dd>{value}</dd></div>'
                for label, value, meaning in wording.measures(reading)
            )
            st.html(f'<dl class="belief-measures">{cells}</dl><style>{_MEASURES}</style>')
            advice = wording.advice(reading, case.skipped)
            st.markdown("  \n".join(f"**{heading}:** {plain(words)}" for heading, words in advice))
            if not case.network.teaching:
                st.caption(plain(case.network.description))


def show_glance(case: Case, key: str) -> None:
    """On a narrow screen the answer lies below the clues, and this one line stays in view instead."""
    try:
        reading = case.reading()
        words = wording.verdict(case, reading) if reading else "Inadequate (C1)"
    except InputError:
        words = "The evidence is contradictory"
    with st.container(key=f"belief-glance-{key}"):
        st.html(f"<p><b>{escape(words)}</b>{' · teaching example' if case.network.teaching else ''}</p>")


def teaching_note(network: Network) -> None:
    if network.teaching:
        lead, _, rest = wording.TEACHING.partition(": ")
        st.markdown(f":orange-badge[**{lead}**] :small[{capital(rest)}]")


def show_curves(readings: Mapping[str, Reading], width: int = 380, height: int = 280) -> None:
    values = "; ".join(", ".join(map(chance, reading.curve)) for reading in readings.values())
    show_picture(curve_svg(readings, width, height), f"Belief in benign, from the prior through each clue: {values}")


def show_picture(svg: bytes, description: str) -> None:
    st.html(f'<img src="{data_uri(svg)}" alt="{escape(description)}" style="width:100%;max-width:760px">')
