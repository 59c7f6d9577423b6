"""The clues of one case, a click each. Nothing here needs a store."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import streamlit as st

from biopsybench.belief.evidence import Answer, likelihood_row
from biopsybench.belief.library import Choice, ReferenceImage, choices
from biopsybench.belief.network import Clue, Network
from biopsybench.belief.sheets import Sheet
from biopsybench.errors import InputError
from biopsybench.figures.belief_schematics import data_uri, schematic
from pages.widgets.state import show_as
from pages.widgets.text import plain

UNSURE, SKIP = -1, -2
LAYOUT = Path(__file__).with_name("layout.css")


def clue_styles(network: Network, key: str, images: Sequence[ReferenceImage] = ()) -> None:
    """Send a `clue_form`'s layout and pictures. Call it outside the fragment, so that a click does not resend them."""
    pictures = "".join(_picture_rules(name, *row) for name, row in _rows(network, key, images).items())
    st.html(f"<style>{LAYOUT.read_text()}{pictures}</style>")


def clue_form(sheet: Sheet, key: str, images: Sequence[ReferenceImage] = ()) -> None:
    """Edit `sheet.case`. The sheet must be kept in the session, and the key be a word that is unique on the page."""
    rows = _rows(sheet.case.network, key, images)
    with st.container(key=f"belief-clues-{key}", gap=None):
        for name, (clue, offered) in rows.items():
            _clue_row(sheet, clue, offered, name)
    drawn = any(clue.schematics for clue, _ in rows.values())
    notes = ["Drawings are schematics; point at one to enlarge it."] if drawn else []
    if any(choice.image for _, offered in rows.values() for choice in offered):
        notes.append("◆ marks a lab's own image, which enters its preset likelihoods.")
    st.caption(" ".join([*notes, "Click an answer again to clear it."]))


def adequacy_control(sheet: Sheet, key: str) -> None:
    if sheet.case.network.scale != "fnac":
        return

    def record() -> None:
        sheet.case = sheet.case.with_adequacy(st.session_state[f"{key}-adequate"])

    with st.container(key=f"belief-adequacy-{key}"):
        st.segmented_control(
            "**Specimen** Enough well-preserved epithelium to read.",
            [True, False],
            format_func=lambda adequate: "Adequate" if adequate else "Inadequate",
            required=True,
            key=show_as(f"{key}-adequate", sheet.case.adequate),
            on_change=record,
            width="stretch",
        )


def _rows(network: Network, key: str, images: Sequence[ReferenceImage]) -> dict[str, tuple[Clue, list[Choice]]]:
    stem = f"{key}-{network.fingerprint}"
    return {f"{stem}-{place}": (clue, choices(clue, images)) for place, clue in enumerate(network.clues)}


def _clue_row(sheet: Sheet, clue: Clue, offered: list[Choice], key: str) -> None:
    def pick() -> None:
        picked = st.session_state[key]
        if picked == UNSURE:
            answer: Answer | None = _hesitant(clue, sheet.case.evidence.get(clue.name))
        else:
            answer = None if picked in (None, SKIP) else offered[picked].answer
        sheet.case = sheet.case.with_answer(clue.name, answer, skip=picked == SKIP)

    answer = sheet.case.evidence.get(clue.name)
    answers = [choice.answer for choice in offered]
    if answer is None:
        shown = SKIP if clue.name in sheet.case.skipped else None
    elif isinstance(answer, tuple) and st.session_state.get(key) == UNSURE:
        shown = UNSURE
    else:
        shown = answers.index(answer) if answer in answers else UNSURE
    labels = dict(enumerate(_labels(offered))) | {UNSURE: "Unsure…", SKIP: "*Skip*"}
    st.pills(
        f"**{plain(clue.title)}** {plain(clue.description)}",
        labels,
        format_func=labels.__getitem__,
        key=show_as(key, shown),
        on_change=pick,
        disabled=not sheet.case.adequate,
        width="stretch",
        wrap=True,
    )
    # Always there, so that opening the sliders does not redraw the clues below.
    below = st.empty()
    if answer is not None and shown == UNSURE:
        with below.container(key=f"belief-sliders-{key}"):
            _sliders(sheet, clue, answer, key)


def _sliders(sheet: Sheet, clue: Clue, answer: Answer, key: str) -> None:
    keys = [f"{key}-likelihood-{place}" for place in range(len(clue.outcomes))]

    def record() -> None:
        try:
            sheet.case = sheet.case.with_answer(clue.name, tuple(st.session_state[each] for each in keys))
        except InputError as error:
            st.session_state[f"{key}-refusal"] = str(error)

    fits = isinstance(answer, tuple) and all(value.is_integer() and value <= 100 for value in answer)
    values = np.array(answer) if fits else (100 * likelihood_row(clue, answer)).round()
    with st.container(horizontal=True, gap="medium"):
        for each, outcome, value in zip(keys, clue.outcomes, values, strict=True):
            st.slider(plain(outcome), 0, 100, key=show_as(each, int(value)), on_change=record)
    if refusal := st.session_state.pop(f"{key}-refusal", None):
        st.error(plain(refusal))
    st.caption("How well each outcome fits what you see. Only the ratios count.")


def _hesitant(clue: Clue, answer: Answer | None) -> tuple[float, ...]:
    """Start the sliders level, or leaning towards what she had picked."""
    if isinstance(answer, tuple):
        return answer
    return tuple(50.0 if answer is None else 80.0 if outcome == answer else 20.0 for outcome in clue.outcomes)


def _labels(offered: list[Choice]) -> list[str]:
    """Number the images of one outcome, since options are told apart by their labels."""
    seen: Counter[str] = Counter()
    labels = []
    for choice in offered:
        seen[choice.outcome] += 1
        mark = f" ◆{seen[choice.outcome] if seen[choice.outcome] > 1 else ''}" if choice.image else ""
        labels.append(plain(choice.outcome) + mark)
    return labels


def _picture_rules(key: str, clue: Clue, offered: list[Choice]) -> str:
    """Put the pictures in a style sheet: in the labels, they would travel back to the server with every click."""
    rules = []
    for place, choice in enumerate(offered, 1):
        drawing = schematic(*clue.schematics[choice.outcome]) if choice.outcome in clue.schematics else None
        if address := f"data:image/jpeg;base64,{choice.image.jpeg}" if choice.image else drawing and data_uri(drawing):
            rules.append(
                f".st-key-{key} button:nth-of-type({place})::before{{content:'';background-image:url({address})}}"
            )
    return "".join(rules)
