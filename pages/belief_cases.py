from itertools import pairwise

import pandas as pd
import streamlit as st

from biopsybench.belief import wording
from biopsybench.belief.cases import CATEGORIES, Case
from biopsybench.belief.network import DIAGNOSES
from biopsybench.belief.sheets import Sheet
from biopsybench.store.casebook import SavedCase
from pages.widgets.belief.answer import show_answer
from pages.widgets.belief.drafts import keep
from pages.widgets.belief.records import case_downloads, casebook, entry_sheet
from pages.widgets.deleting import delete_control
from pages.widgets.pickers import distinct_names, nothing_yet
from pages.widgets.sharing import share_control
from pages.widgets.state import show_as
from pages.widgets.text import plain

MOST_LISTED = 50


def listing(cases: list[SavedCase]) -> pd.DataFrame:
    def result(case: Case) -> str:
        reading = case.reading()
        said = wording.verdict(case, reading) if reading else "Inadequate"
        return f"{said} (teaching example)" if case.network.teaching else said

    rows = [(case.label, result(case), case.category, case.biopsy, case.reader, each.saved) for each, case in cases]
    return pd.DataFrame(rows, columns=["Case", "Result", "Category", "Biopsy", "Reader", "Saved (UTC)"])


def follow_up(saved: SavedCase) -> None:
    """Each change is saved at once, as a revision, so that there is nothing to lose."""
    record, case = saved
    keys = {name: f"case {record.id} {name}" for name in ("category", "biopsy", "notes", "reference")}

    def revise(name: str) -> None:
        value = st.session_state[keys[name]]
        revised = case.with_category(value) if name == "category" else case.but(**{name: value})
        casebook().save(Sheet(case=revised, record=record.id, saved=case))

    def bound(name: str) -> dict:
        key = show_as(keys[name], getattr(case, name))
        return {"key": key, "on_change": revise, "args": [name], "disabled": record.access == "view"}

    categories = CATEGORIES[case.network.scale]
    st.pills("Reported category", categories, format_func=categories.__getitem__, wrap=True, **bound("category"))
    st.pills("Biopsy result", DIAGNOSES, format_func=str.capitalize, **bound("biopsy"))
    st.text_area("Notes", max_chars=5000, placeholder="No names or birth dates", **bound("notes"))
    st.checkbox("Offer it to trainees as a reference reading", **bound("reference"))


def history(id: str) -> None:
    revisions = casebook().revisions(id)
    changes = [["First saved"], *(wording.changes(before.case, after.case) for before, after in pairwise(revisions))]
    for (record, _), changed in list(zip(revisions, changes, strict=True))[::-1]:
        st.markdown(
            f"**Revision {record.revision}**, {plain(record.author)}, {record.saved:%d %b %Y %H:%M} UTC  \n"
            + plain("; ".join(changed) or "No change")
        )


def show_case(saved: SavedCase) -> None:
    record, case = saved
    st.caption(f"Read with {plain(case.network.title)}. Revision {record.revision}.")
    with st.container(horizontal=True):
        if st.button("Reopen", type="primary", icon=":material/edit:", disabled=record.access == "view"):
            sheet = entry_sheet()
            if sheet.record != record.id:
                sheet.turn_to(Sheet(case=case, record=record.id, saved=case))
            keep("entry", sheet, record.id)
            st.switch_page("pages/belief_entry.py")
        case_downloads(record.id, case.label)
        share_control(record)
        delete_control(record)
    row = st.container(horizontal=True, gap="medium")
    left, right = row.container(width=440), row.container(width=440)
    with left:
        show_answer(case, "case")
    with right:
        follow_up(saved)
        answers = {clue.title: wording.answer_given(case, clue) for clue in case.network.clues}
        st.markdown("  \n".join(f"**{plain(clue)}:** {plain(answer)}" for clue, answer in answers.items()))
    with st.expander(f"Revisions ({record.revision})"):
        history(record.id)


st.title("What became of the cases we read?")
records = casebook().case_records()
if not records:
    nothing_yet("No case has been saved yet.", "belief_entry", "Read a case")

names = distinct_names(records)
# A link to a case that she cannot open is refused here, rather than showing another.
wanted = st.query_params.get("case")
if wanted not in names:
    if wanted and wanted != st.session_state.get("case shown"):
        st.error("That case was deleted, or is not shared with you. Ask its owner to share it.")
    wanted = records[0].id
st.session_state["case shown"] = wanted

with st.expander("The newest cases at a glance", expanded=len(records) > 1 and "case" not in st.query_params):
    when = st.column_config.DatetimeColumn(format="D MMM YYYY, HH:mm")
    newest = listing(casebook().cases(MOST_LISTED))
    st.dataframe(
        newest,
        hide_index=True,
        placeholder="",
        column_config={"Saved (UTC)": when},
        height=min(250, 38 + 35 * len(newest)),
    )
st.selectbox(
    f"Case ({len(records):,} saved; type to search)",
    names,
    format_func=names.__getitem__,
    key=show_as("case picked", wanted),
    on_change=lambda: st.query_params.update(case=st.session_state["case picked"]),
)
show_case(casebook().case(wanted))
