"""Controls that the cytology pages share for stored cases and networks."""

from collections.abc import Callable, Sequence

import streamlit as st

from biopsybench.belief.cases import Case, export_case
from biopsybench.belief.network import Network
from biopsybench.belief.sheets import Sheet
from biopsybench.reports.belief_case import case_html
from biopsybench.store.access import NotFound
from biopsybench.store.casebook import Casebook
from pages.widgets.belief.drafts import recall
from pages.widgets.downloads import download
from pages.widgets.session import workspace
from pages.widgets.state import show_as


def casebook() -> Casebook:
    return Casebook(workspace())


def blank_sheet(network: Network, reader: str = "") -> Sheet:
    return Sheet(case=Case(network=network, reader=reader))


def entry_sheet() -> Sheet:
    """Return the case that is open on the entry page."""
    book = casebook()
    sheet = recall("entry", Sheet, lambda: blank_sheet(book.networks()[0].network))
    if sheet.record:
        try:
            latest = book.case(sheet.record).case
        except NotFound:
            sheet.case, sheet.record, sheet.saved = Case(network=sheet.case.network), None, None
        else:
            if not sheet.unsaved:
                sheet.case = sheet.saved = latest
    return sheet


def network_select(
    networks: Sequence[Network], current: Network, key: str, on_change: Callable[[Network], None], **look: object
) -> None:
    """Offer the networks, and `current` even if it is not among them."""
    offered = {each.fingerprint: each for each in [*networks, current]}
    titles = [each.title for each in offered.values()]
    names = {
        fingerprint: each.title + (f" ({fingerprint[:6]})" if titles.count(each.title) > 1 else "")
        for fingerprint, each in offered.items()
    }
    st.selectbox(
        "Network",
        names,
        format_func=names.__getitem__,
        key=show_as(key, current.fingerprint),
        on_change=lambda: on_change(offered[st.session_state[key]]),
        **look,  # type: ignore[call-overload]
    )


def case_downloads(id: str, label: str) -> None:
    look = {"icon": ":material/print:", "help": "A one-page file to open and print"}
    download("Print", f"{label}.html", lambda: case_html(casebook().case(id)), item_id=id, key="print case", **look)
    download("Export", f"{label}.json", lambda: export_case(casebook().case(id).case), item_id=id, key="export case")
