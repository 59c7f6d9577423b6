"""Who else may open a stored item, and the link that takes them to it."""

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.prose import listing
from biopsybench.store.access import LAB
from biopsybench.store.items import Item
from biopsybench.store.sharing import Grant, Share
from biopsybench.store.workspace import Workspace
from pages.widgets import session
from pages.widgets.audit import show_events
from pages.widgets.text import plain

# The page that opens each kind of item, and the name that it gives the id in its address.
_PAGES = {
    "dataset": ("data", "dataset"),
    "study": ("compare", "study"),
    "belief case": ("belief_cases", "case"),
    "frozen model": ("validate", "model"),
}
_RIGHTS: dict[Grant, str] = {"view": "Can view", "edit": "Can edit"}


def open_link(item: Item) -> None:
    if item.kind in _PAGES:
        page, parameter = _PAGES[item.kind]
        st.page_link(f"pages/{page}.py", label="Open", query_params={parameter: item.id})


def share_control(item: Item, link: str | None = None) -> None:
    """Show a Share button. `link` is the item's address within the site, if not the usual one for its kind."""
    if link is None and item.kind in _PAGES:
        link = "{}?{}={}".format(*_PAGES[item.kind], item.id)
    if st.button("Share", icon=":material/group:", key=f"share {item.id}"):
        _share_dialog(item.id, link)


# Not a popover, which the keyboard reaches only after the rest of the page.
@st.dialog("Who can open this?", on_dismiss="rerun")
def _share_dialog(id: str, link: str | None) -> None:
    workspace = session.workspace()
    item = workspace.item(id)
    if item.access != "own":
        st.markdown(f"{plain(item.owner)} shares this with you, to {item.access}. Only its owner can share it.")
    elif workspace.person.kind == "guest":
        st.markdown("Only this browser can open a guest's work. To share it, move it into an account.")
        st.page_link("pages/account.py", label="Go to Account", icon=":material/person:")
    else:
        with st.container():
            if not (shared := _list_shares(workspace, item, "**Shared with**")):
                st.markdown("**Only you.**")
            for source in workspace.sources(id):
                if source.access == "own":
                    _list_shares(workspace, source, f"**Its cases, “{plain(source.name)}”, are shared with**")
        # A new key empties the choice once the shares have changed.
        _new_share(workspace, item, key=f"share {id} {shared}")
    if link:
        st.caption("Its link never changes, and opens only for those who have access.")
        st.code(f"{session.site_url()}/{link}", language=None, wrap_lines=True)
    if item.access == "own" and (events := workspace.history(id)):
        with st.expander("Who did what"):
            show_events(events, columns=["When", "Who", "Did", "Detail"])


def _list_shares(workspace: Workspace, item: Item, heading: str) -> list[Share]:
    if shares := workspace.shares(item.id):
        st.markdown(heading)
    for share in shares:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{plain(share.name)} · {_RIGHTS[share.access].lower()}", width="stretch")
            whose = (item.id, share.person_id)
            st.button("Stop sharing", key=f"stop sharing {whose}", on_click=workspace.unshare, args=whose)
    return shares


def _new_share(workspace: Workspace, item: Item, key: str) -> None:
    names = {person.id: person.name for person in workspace.colleagues()}
    if not names:
        st.caption("There is nobody to share with until this server has other accounts.")
        return
    names[LAB] = "Everyone in the lab"
    grantee = st.selectbox("Share with", names, None, names.__getitem__, key, placeholder="Choose")
    if grantee is None:
        return
    access = st.radio(
        "Rights",
        _RIGHTS,
        format_func=_RIGHTS.__getitem__,
        captions=["Open, download and build on it", "Also rename, revise or cancel it"],
        horizontal=True,
        label_visibility="collapsed",
    )
    if sources := workspace.sources(item.id):
        held = listing(f"“{plain(source.name)}”" for source in sources)
        st.info(f"This holds cases from {held}, so they will be able to view that too.")
    if st.button(f"Share to {access}", type="primary"):
        try:
            workspace.share(item.id, grantee, access, with_sources=True)
        except InputError as error:
            st.error(plain(error))
        else:
            st.rerun(scope="fragment")
