"""Everything that a person keeps or has been given, with who else can open it."""

import streamlit as st

from biopsybench.store.formats import MB
from biopsybench.store.sharing import Holding
from biopsybench.store.workspace import Workspace
from pages.widgets.deleting import delete_control
from pages.widgets.sharing import open_link, share_control
from pages.widgets.text import plain


def show_holdings(workspace: Workspace) -> None:
    if owned := workspace.holdings(owned=True):
        st.caption("Tick a row to open, share or delete it.")
        _choose(owned, "Shared with", [", ".join(each.shared_with) or "nobody" for each in owned])
    else:
        st.markdown("Nothing is stored yet.")
        st.page_link("pages/data.py", label="Choose data", icon=":material/arrow_forward:")
    if given := workspace.holdings(owned=False):
        st.subheader("Shared with you")
        _choose(given, "From", [f"{each.owner}, to {each.access}" for each in given])


def _choose(holdings: list[Holding], heading: str, people: list[str]) -> None:
    table = {
        "Name": [each.name for each in holdings],
        "Kind": [each.kind for each in holdings],
        heading: people,
        "Added": [each.created for each in holdings],
        "MB": [each.size / MB for each in holdings],
    }
    ticked = st.dataframe(
        table,
        hide_index=True,
        column_config={
            "Added": st.column_config.DatetimeColumn(format="D MMM YYYY", timezone=st.context.timezone),
            "MB": st.column_config.NumberColumn(format="%.2f"),
        },
        on_select="rerun",
        selection_mode="single-row",
        # A tick is a position, so it must not outlive a change to the list.
        key=f"holdings {hash(tuple(each.id for each in holdings))}",
    ).selection.rows
    for item in (holdings[row] for row in ticked):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(item.name)}**", width="content")
            open_link(item)
            share_control(item)
            delete_control(item)
