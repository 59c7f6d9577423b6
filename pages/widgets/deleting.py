"""Deleting a stored item, after saying what goes with it."""

import streamlit as st

from biopsybench.store.items import Derived, Item
from pages.widgets import session
from pages.widgets.text import plain

_MOST_LISTED = 10


def delete_control(item: Item) -> None:
    """Show the item's owner a Delete button. The whole page runs again once the item has gone."""
    if item.access == "own" and st.button("Delete", icon=":material/delete:", key=f"delete {item.id}"):
        _confirm(item)


def _line(derived: Derived) -> str:
    name = f"“{plain(derived.name)}”" if derived.name else "(private)"
    return f"- {derived.kind} {name}, by {plain(derived.owner)}"


@st.dialog("Delete for good?")
def _confirm(item: Item) -> None:
    workspace = session.workspace()
    derived = workspace.derived(item.id)
    st.markdown(f"“{plain(item.name)}” will be erased{', with everything made from it:' if derived else '.'}")
    lines = [_line(each) for each in derived[:_MOST_LISTED]]
    if len(derived) > _MOST_LISTED:
        lines.append(f"- and {len(derived) - _MOST_LISTED:,} more")
    st.markdown("\n".join(lines))
    st.caption("This cannot be undone. Files already downloaded and earlier backups keep their copies.")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            workspace.delete(item.id)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
