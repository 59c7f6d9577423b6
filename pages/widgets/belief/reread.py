"""Reading saved cases a second time, blind, and how well the two readings agree."""

import hashlib

import pandas as pd
import streamlit as st

from biopsybench.belief.agreement import agreements
from biopsybench.belief.cases import Case
from biopsybench.belief.library import ReferenceImage
from biopsybench.belief.network import Network
from biopsybench.belief.sheets import Sheet
from biopsybench.prose import INTERVAL
from biopsybench.store.casebook import SavedCase
from biopsybench.tables.export import to_csv
from pages.widgets.belief.answer import teaching_note
from pages.widgets.belief.drafts import keep, recall
from pages.widgets.belief.form import adequacy_control, clue_form, clue_styles
from pages.widgets.belief.records import blank_sheet, casebook
from pages.widgets.downloads import download
from pages.widgets.session import workspace
from pages.widgets.state import show_as
from pages.widgets.text import plain


def reread(network: Network, cases: list[SavedCase]) -> None:
    sheet = recall("re-read", Sheet, lambda: blank_sheet(network, workspace().person.name))

    def rename() -> None:
        sheet.case = sheet.case.but(reader=st.session_state["re-reader"].strip() or workspace().person.name)

    st.markdown("The cases come in a shuffled order, with the first reading, its category and the biopsy hidden.")
    st.text_input(
        "Who is re-reading?", key=show_as("re-reader", sheet.case.reader), on_change=rename, width=340, max_chars=100
    )
    _share_all([each for each in cases if each.record.access == "own"])
    reader = sheet.case.reader
    done = {each.record.parent for each in casebook().rereads() if each.case.reader == reader}
    waiting = {each.record.id: each for each in cases if each.record.id not in done}
    if not waiting:
        st.success(f"{plain(reader)} has re-read all {len(cases)} cases. The Agreement tab has the result.")
        return
    if sheet.record not in waiting:
        sheet.record = min(waiting, key=lambda id: hashlib.sha256(f"{reader} {id}".encode()).digest())
        sheet.case = Case(network=network, reader=reader, label=waiting[sheet.record].case.label)
    st.subheader(f"Read {plain(sheet.case.label)}: {len(cases) - len(waiting) + 1} of {len(cases)}", anchor=False)
    if (record := waiting[sheet.record].record).access != "own":
        st.caption(f"{plain(record.owner)}, who owns this case, will see your re-read.")
    images = casebook().images()
    clue_styles(network, "reread", images)
    _form(sheet, sheet.record, images)


@st.fragment
def _form(sheet: Sheet, id: str, images: list[ReferenceImage]) -> None:
    with st.container(gap=None, width=720):
        adequacy_control(sheet, "reread")
        clue_form(sheet, "reread", images)
    unfinished = sheet.case.adequate and sheet.case.open_clues > 0
    why = "Answer or skip every clue first." if unfinished else None
    if st.button("Save and go on", type="primary", disabled=unfinished, help=why):
        casebook().save_reread(id, sheet.case)
        st.rerun()
    keep("re-read", sheet, id)


def _share_all(own: list[SavedCase]) -> None:
    colleagues = {person.id: person.name for person in workspace().colleagues()}
    if not (own and colleagues):
        return
    with st.expander("Ask a colleague to re-read them", icon=":material/group:"):
        person = st.selectbox("Colleague", colleagues, format_func=colleagues.__getitem__)
        st.caption("Your colleague could open the first readings under Saved cases, and should not until finished.")
        if st.button(f"Share {len(own)} cases to view") and person:
            for record, _ in own:
                if all(share.person_id != person for share in workspace().shares(record.id)):
                    workspace().share(record.id, person)
            st.success(f"{plain(colleagues[person])} can now re-read them from this page.")


def show_agreement(network: Network, cases: list[SavedCase]) -> None:
    firsts = {record.id: case for record, case in cases}
    by_reader: dict[str, dict[str, tuple[Case, Case]]] = {}
    for record, second in casebook().rereads():
        if record.parent in firsts:
            by_reader.setdefault(second.reader, {}).setdefault(record.parent, (firsts[record.parent], second))
    if not by_reader:
        st.info("None of these cases has been read twice yet. Start in the Blind re-read tab.")
        return
    reader = st.selectbox("First readings against the re-read by", by_reader, width=340)
    found = agreements(list(by_reader[reader].values()))
    band = found[0]
    if band.same.n:
        same = f"{round(band.same.value * band.same.n)} of {band.same.n} cases"
        st.subheader(f"The band was the same in {same}: {band.same.text('.0%', INTERVAL)}.", anchor=False)
    teaching_note(network)
    table = pd.DataFrame(
        [(each.subject, each.same.n, each.same.text(".0%"), each.kappa.text(".2f"), each.kappa.note) for each in found],
        columns=["Compared", "Cases", "Same answer (95% interval)", "Kappa (95% interval)", "Note"],
    )
    st.dataframe(table, hide_index=True, height="content")
    st.caption(
        "Cohen's kappa is 0 for chance and 1 for full agreement. An unsure answer counts as its likeliest outcome."
    )
    st.markdown("**Bands**: the first reading by row, the re-read by column")
    st.dataframe(band.counts)
    exported = table.assign(Network=network.title + (" (teaching example)" if network.teaching else ""))
    download("Agreement table", "agreement.csv", lambda: to_csv(exported))
