"""A download that only its own visitor can fetch. Streamlit's button would leave the file at a public address."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from biopsybench.server.downloads import Offer
from pages.widgets import session


def download(
    label: str,
    filename: str,
    make_bytes: Callable[[], bytes],
    *,
    key: str | None = None,
    item_id: str | None = None,
    **look: Any,
) -> None:
    """Offer a file. `make_bytes` runs on a click, outside the page, so it cannot read `st.session_state`.

    `item_id` names the stored thing in the audit record. `look` goes to `st.link_button`: type, help, width, disabled.
    """
    shelf = session.shelf()
    borrowed = session.site().store.workspace(shelf.person_id).shared_with_me() if shelf.person_id else frozenset()
    address = shelf.add(repr((key, label, filename, item_id)), Offer(filename, make_bytes, item_id, borrowed))
    st.link_button(label, f"{session.base_path()}/{address}", key=key, **{"icon": ":material/download:", **look})
