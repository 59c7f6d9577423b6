import streamlit as st

from biopsybench.belief import editing
from biopsybench.belief.bif import to_bif
from biopsybench.belief.files import read_network, to_json
from biopsybench.belief.network import Network
from biopsybench.errors import InputError
from biopsybench.figures.belief_graph import graph_figure
from biopsybench.prose import chance
from pages.widgets import charts
from pages.widgets.belief.answer import teaching_note
from pages.widgets.belief.drafts import keep, recall
from pages.widgets.belief.editor import edit_clues, edit_prior_and_bands
from pages.widgets.belief.learning import learn
from pages.widgets.belief.library import edit_library
from pages.widgets.belief.records import blank_sheet, casebook, entry_sheet, network_select
from pages.widgets.belief.workbench import Workbench
from pages.widgets.deleting import delete_control
from pages.widgets.downloads import download
from pages.widgets.sharing import share_control
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def offer_to_save(bench: Workbench) -> None:
    with st.container(border=True):
        st.markdown("**You are looking at unsaved changes.** Saved cases keep the version that they were read with.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(
                "Network's name",
                bench.network.name,
                max_chars=200,
                width=340,
                help="A new name starts a new network.",
                key=f"name of {bench.network.name}",
                persist_state="session",
            )
            saving = st.button("Save as a new version", type="primary")
            st.button("Discard the changes", on_click=bench.open, args=[bench.opened])
        if saving:
            try:
                bench.open(casebook().save_network(editing.changed(bench.network, name=name.strip())))
            except InputError as error:
                st.error(plain(error))
            else:
                st.rerun()


def show_network(network: Network) -> None:
    charts.show(graph_figure(network), "belief-network", about="The diagnosis, linked to each clue")
    bands = [f"{band.label} {'up to' if band.inclusive else 'below'} {100 * band.up_to:g}%" for band in network.bands]
    st.markdown(f"**Prior:** {chance(network.prior.malignant)} malignant. **Bands:** {plain(', '.join(bands))}.")
    st.subheader("How likely is each outcome, given the diagnosis?", anchor=False)
    with st.container(horizontal=True, gap="medium"):
        for clue in network.clues:
            matrix = editing.matrix_table(network, clue).set_index("Outcome").filter(regex="^If ")
            with st.container(width=420, gap=None):
                given = f", given {plain(network.by_name[clue.parent].title)}" if clue.parent else ""
                st.markdown(f"**{plain(clue.title)}**{given}")
                show_table(
                    matrix.T.map("{:.3f}".format).reset_index(names="Diagnosis", allow_duplicates=True), clue.title
                )
                unmarked = clue.illustrative and "illustrative" not in clue.source
                st.caption(plain(clue.source) + (" (illustrative)" if unmarked else ""))


def exchange(bench: Workbench) -> None:
    network = bench.network
    with st.container(horizontal=True):
        download("Export JSON", f"{network.title}.json", lambda: to_json(network.model_dump(mode="json")))
        download("Export BIF", f"{network.title}.bif", lambda: to_bif(network))
    st.caption(
        "BIF is for other Bayesian network tools. It allows only plain identifiers, so the full names travel in "
        "each node's properties and come back on import."
    )
    file = st.file_uploader("Import a network", ["json", "bif"])
    if file and st.button("Open it", type="primary"):
        with st.spinner("Reading the network"):
            bench.replace(lambda: read_network(file.getvalue(), file.name))


st.title("What does the network believe, and why?")
saved = casebook().networks()
bench = recall("network", Workbench, lambda: Workbench(opened=saved[0].network, network=saved[0].network))
keep("network", bench)
records = {
    version.fingerprint: (record, version)
    for record, latest in saved
    for version in (casebook().versions(record.id)[::-1] if record else [latest])
}
if bench.opened.fingerprint not in records and not bench.unsaved:
    bench.open(saved[0].network)

with st.container(horizontal=True, vertical_alignment="bottom"):
    versions = [version for _, version in records.values()]
    network_select(versions, bench.opened, "opened network", bench.open, disabled=bench.unsaved, width=380)
    if not bench.unsaved:
        if st.button("Read a case with it"):
            sheet = entry_sheet()
            sheet.turn_to(blank_sheet(bench.network, sheet.case.reader))
            st.switch_page("pages/belief_entry.py")
        if record := records[bench.opened.fingerprint][0]:
            share_control(record)
            delete_control(record)
# Always there, so that the tabs below keep their place and what is typed in them.
with st.container():
    if bench.unsaved:
        offer_to_save(bench)
with st.container():
    st.markdown(plain(bench.network.description))
    teaching_note(bench.network)

names = ["Graph and matrices", "Edit", "Learn", "Reference images", "Import and export"]
viewing, changing, learning, picturing, exchanging = st.tabs(names, key="view", on_change="rerun", bind="query-params")
if viewing.open:
    with viewing:
        show_network(bench.network)
if changing.open:
    with changing:
        edit_clues(bench)
        edit_prior_and_bands(bench)
if learning.open:
    with learning:
        learn(bench)
if picturing.open:
    with picturing:
        edit_library(bench.network)
if exchanging.open:
    with exchanging:
        exchange(bench)
