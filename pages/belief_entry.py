import streamlit as st

from biopsybench.belief.network import Network
from biopsybench.errors import InputError
from pages.widgets.belief.answer import show_answer, show_glance
from pages.widgets.belief.drafts import keep
from pages.widgets.belief.form import adequacy_control, clue_form, clue_styles
from pages.widgets.belief.records import blank_sheet, case_downloads, casebook, entry_sheet, network_select
from pages.widgets.state import show_as
from pages.widgets.text import plain

sheet = entry_sheet()
networks = [each.network for each in casebook().networks()]
images = casebook().images()


def start(network: Network) -> None:
    sheet.turn_to(blank_sheet(network, sheet.case.reader))


def text_field(label: str, name: str, placeholder: str) -> None:
    def record() -> None:
        sheet.case = sheet.case.but(**{name: st.session_state[f"entry {name}"]})

    key = show_as(f"entry {name}", getattr(sheet.case, name))
    st.text_input(label, key=key, on_change=record, placeholder=placeholder, max_chars=100)


def save() -> None:
    try:
        if sheet.unsaved:
            casebook().save(sheet)
        elif not sheet.record:
            raise InputError("There is nothing to save yet. Answer a clue first.")
    except InputError as error:
        st.session_state["entry refusal"] = str(error)


def record_controls() -> None:
    with st.container(horizontal=True):
        text_field("Slide number" if sheet.case.network.scale == "fnac" else "Case number", "label", "Not a name")
        text_field("Reader", "reader", "Initials")
    with st.container(horizontal=True):
        # Never disabled: a click that also ends her typing would be lost.
        st.button("Save revision" if sheet.record else "Save", key="entry save", type="primary", on_click=save)
        st.button("New case", on_click=start, args=[sheet.case.network])
        if sheet.record and not sheet.unsaved:
            case_downloads(sheet.record, sheet.case.label)
    if refusal := st.session_state.pop("entry refusal", None):
        st.error(plain(refusal))
    if sheet.record and not sheet.unsaved:
        st.success(f"Saved as {plain(sheet.case.label)}.")
        label, icon = "Add its category or biopsy", ":material/arrow_forward:"
        st.page_link("pages/belief_cases.py", label=label, icon=icon, query_params={"case": sheet.record})
    if sheet.aside:
        st.button("Bring back the unsaved case", icon=":material/undo:", on_click=sheet.turn_to, args=[sheet.aside])


@st.fragment
def desk(styled: Network) -> None:
    if sheet.case.network != styled:
        st.rerun()
    with st.container(key="belief-desk-page", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            specimen = "smear" if sheet.case.network.scale == "fnac" else "mass"
            st.title(f"Is this {specimen} benign or malignant?", width="content", anchor=False)
            network_select(
                networks, sheet.case.network, "entry network", start, label_visibility="collapsed", width=340
            )
        show_glance(sheet.case, "entry")
        left, right = st.columns([5, 3], gap="small")
        with right:
            show_answer(sheet.case, "entry")
            record_controls()
        with left, st.container(gap=None):
            adequacy_control(sheet, "entry")
            clue_form(sheet, "entry", images)
    keep("entry", sheet, sheet.record)


clue_styles(sheet.case.network, "entry", images)
desk(sheet.case.network)
