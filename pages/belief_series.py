import streamlit as st

from biopsybench.belief.files import shipped_network
from biopsybench.belief.series import series_of
from biopsybench.belief.teaching import bundled_exercises
from pages.widgets.belief.records import casebook, network_select
from pages.widgets.belief.reread import reread, show_agreement
from pages.widgets.belief.results import show_results
from pages.widgets.belief.upload import upload_series
from pages.widgets.state import held


def no_cases() -> None:
    st.info("No saved case was read with this version of the network. Read some, or choose another version.")
    st.page_link("pages/belief_entry.py", label="Read a case", icon=":material/arrow_forward:")


def analyse() -> None:
    sources = ["Saved cases", "Upload a table", *(["Made-up cases"] if network == shipped_network() else [])]
    source = st.segmented_control(
        "Cases", sources, default=sources[not everything], required=True, key="series source", persist_state="session"
    )
    if source == "Made-up cases":
        st.caption("These five cases are made up and model-labelled. They show the analyses, and prove nothing.")
        show_results(series_of(network, [each.reference for each in bundled_exercises()]))
    elif source == "Upload a table":
        if series := upload_series(network):
            show_results(series)
    elif cases:
        revisions = [(record.id, record.revision) for record, _ in cases]
        show_results(held("saved series", revisions, lambda: series_of(network, [each.case for each in cases])))
    else:
        no_cases()


st.title("How does the network do over many cases?")
everything = casebook().cases()
# Curves depend on the version, so a series never mixes two.
used = list({id(each.case.network): each.case.network for each in everything}.values())
networks = used + [each.network for each in casebook().networks()]
network = st.session_state.get("series network") or networks[0]
network_select(
    networks, network, "series version", lambda chosen: st.session_state.update({"series network": chosen}), width=380
)
cases = [each for each in everything if each.case.network == network]

results, second, agreement = st.tabs(
    ["Results", "Blind re-read", "Agreement"], key="view", on_change="rerun", bind="query-params"
)
if results.open:
    with results:
        analyse()
for tab, show in [(second, reread), (agreement, show_agreement)]:
    if tab.open:
        with tab:
            if cases:
                show(network, cases)
            else:
                no_cases()
