"""Half-entered work that outlives a page change and a refresh.

Each browser tab has its own numbered copy, named in the address, so that two tabs never overwrite each other.
A new tab starts from whichever copy was written last.
"""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st
from pydantic import BaseModel

from biopsybench.belief.files import checked
from pages.widgets.session import workspace

# The numbers go round, which bounds what closed tabs leave behind.
TABS = 30

Draft = TypeVar("Draft", bound=BaseModel)


def recall(name: str, kind: type[Draft], fresh: Callable[[], Draft]) -> Draft:
    """Return the session's draft, to be changed in place and then given to `keep`."""
    tab = _tab()
    if f"draft {name}" not in st.session_state:
        store = workspace()
        source = tab if st.session_state["belief tab resumed"] else None
        body = store.draft(f"belief {name} {source}") or store.draft(f"belief {name} {store.draft(f'belief {name}')}")
        st.session_state[f"draft {name}"] = checked(kind, body) if body else fresh()
    return st.session_state[f"draft {name}"]


def keep(name: str, draft: BaseModel, parent: str | None = None) -> None:
    """Store a draft. It is erased with `parent`, the case that it quotes."""
    body = draft.model_dump(mode="json")
    if st.session_state.get(f"kept {name}") != body:
        store, tab = workspace(), _tab()
        store.set_draft(f"belief {name} {tab}", body, parent)
        store.set_draft(f"belief {name}", tab)
        st.session_state[f"kept {name}"] = body


def _tab() -> int:
    if "belief tab" not in st.session_state:
        named = {str(tab): tab for tab in range(TABS)}.get(st.query_params.get("tab", ""))
        st.session_state["belief tab resumed"] = named is not None
        if named is None:
            named = ((workspace().draft("belief tab") or 0) + 1) % TABS
            workspace().set_draft("belief tab", named)
        st.session_state["belief tab"] = named
    if st.query_params.get("tab") != str(st.session_state["belief tab"]):
        st.query_params["tab"] = st.session_state["belief tab"]
    return st.session_state["belief tab"]
