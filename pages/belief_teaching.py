import pandas as pd
import streamlit as st

from biopsybench.belief import wording
from biopsybench.belief.cases import Case
from biopsybench.belief.network import DIAGNOSES, Network
from biopsybench.belief.reading import read
from biopsybench.belief.sheets import Sheet
from biopsybench.belief.teaching import Exercise, bundled_exercises, outcome_text, partings
from biopsybench.figures.belief_schematics import field_of_view
from pages.widgets.belief.answer import show_curves, show_picture, teaching_note
from pages.widgets.belief.drafts import keep, recall
from pages.widgets.belief.form import clue_form, clue_styles
from pages.widgets.belief.records import casebook
from pages.widgets.pickers import distinct_names
from pages.widgets.state import show_as
from pages.widgets.tables import show_table
from pages.widgets.text import plain

references = casebook().references()
exercises = {record.id: Exercise(case) for record, case in references}
exercises |= {each.reference.label: each for each in bundled_exercises()}
names = {name: name for name in exercises} | distinct_names([each.record for each in references])
images = casebook().images()


def fresh(name: str) -> Sheet:
    return Sheet(case=Case(network=exercises[name].reference.network), record=name)


def begin(name: str) -> None:
    sheet.case, sheet.record, sheet.diagnosis = fresh(name).case, name, None


def commit(diagnosis: str) -> None:
    # Raises if her evidence is contradictory, and so leaves the form open.
    sheet.case.reading()
    sheet.diagnosis = diagnosis


def show_slide(exercise: Exercise) -> None:
    if exercise.made_up:
        show_picture(field_of_view(exercise.reference), "A schematic of the smear")
        st.markdown(plain(exercise.history))
        st.caption("This case is made up and model-labelled. It is no patient, and no cytologist has reviewed it.")
    else:
        st.info(f"Put {plain(exercise.reference.label)} under the microscope. The lab's reading stays hidden for now.")


def read_it(exercise: Exercise) -> None:
    left, right = st.columns([3, 4], gap="small")
    with left, st.container(key="belief-answer-slide"):
        show_slide(exercise)
    with right:
        clue_form(sheet, "trainee", images)
        unfinished = sheet.case.open_clues > 0
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Answer or skip every clue, then commit:" if unfinished else "**Commit to a diagnosis:**")
            for each in DIAGNOSES:
                st.button(each.capitalize(), type="primary", on_click=commit, args=[each], disabled=unfinished)


def compare(exercise: Exercise, diagnosis: str) -> None:
    cases = {"You": sheet.case, "Reference": exercise.reference}
    readings = {name: read(case.network, case.evidence) for name, case in cases.items()}
    st.subheader(outcome_text(exercise.reference, diagnosis), anchor=False)
    left, right = st.columns([3, 2])
    with left:
        st.markdown(
            "  \n".join(f"**{name}** · {plain(wording.verdict(cases[name], readings[name]))}" for name in cases)
        )
        teaching_note(sheet.case.network)
        show_curves(readings, width=560, height=320)
    with right:
        if exercise.made_up:
            show_slide(exercise)
        st.markdown(plain(exercise.reference.notes))
    if parted := partings(sheet.case, exercise.reference):
        st.markdown(f"**You part on {len(parted)} of {len(sheet.case.network.clues)} clues**, the weightiest first.")
        rows = [(*each[:3], each.effect) for each in parted]
        columns = ["Clue", "You", "Reference", "What your answer gave, against the reference"]
        show_table(pd.DataFrame(rows, columns=columns), "The clues where the two readings part")
    else:
        st.success("You agree with the reference on every clue.")
    order = list(exercises)
    with st.container(horizontal=True):
        following = order[(order.index(str(sheet.record)) + 1) % len(order)]
        st.button("Next case", type="primary", on_click=begin, args=[following])
        st.button("Read it again", on_click=begin, args=[sheet.record])


@st.fragment
def lesson(styled: Network) -> None:
    if sheet.case.network != styled:
        st.rerun()
    with st.container(key="belief-desk-page"):
        st.title("Do I read a case as the lab does?")
        st.selectbox(
            "Case",
            names,
            format_func=names.__getitem__,
            key=show_as("exercise", sheet.record),
            on_change=lambda: begin(st.session_state["exercise"]),
            width=340,
            help="To add a lab's own, open a saved case and offer it to trainees.",
        )
        exercise = exercises[str(sheet.record)]
        if sheet.diagnosis:
            compare(exercise, sheet.diagnosis)
        else:
            read_it(exercise)
    keep("teaching", sheet, None if exercise.made_up else sheet.record)


sheet = recall("teaching", Sheet, lambda: fresh(next(iter(exercises))))
if sheet.record not in exercises:
    begin(next(iter(exercises)))
clue_styles(sheet.case.network, "trainee", images)
lesson(sheet.case.network)
