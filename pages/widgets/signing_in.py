"""Ways in and out. They leave the page, because only an ordinary request can set a cookie."""

from html import escape

import streamlit as st

from pages.widgets import session
from pages.widgets.text import plain

# Streamlit's own link buttons always open another tab, and cannot post.
_LOOK = "font:inherit;padding:.4rem .9rem;border-radius:.4rem;cursor:pointer;"
_PLAIN = "color:inherit;background:none;border:1px solid #8888"
_PRIMARY = "color:white;background:#0b6a85;border:1px solid #0b6a85"


def leaving_button(label: str, path: str, *, post: bool = False, primary: bool = False, then: str = "") -> None:
    """Show a button that takes this tab to one of the server's own addresses, and afterwards to the page `then`."""
    st.html(
        f'<form action="{escape(session.base_path())}/{path}" method="{"post" if post else "get"}">'
        + (f'<input type="hidden" name="next" value="{escape(then)}">' if then else "")
        + f'<button style="{_LOOK}{_PRIMARY if primary else _PLAIN}">{escape(label)}</button></form>',
        width="content",
    )


# The interval is not for refreshing. Only a browser with such a timer runs its page again on reconnecting,
# and that is what clears the screen of someone whom the guard has just cut off.
@st.fragment(run_every=3600)
def show_visitor() -> None:
    visitor = session.visitor()
    if visitor.person is None:
        if session.site().can_sign_in:
            leaving_button("Sign in", "sign-in", primary=True)
    elif visitor.has_account:
        st.caption(f":material/person: Signed in as {plain(visitor.name)}")
    else:
        kept = "Guest workspace, for this browser only" if visitor.person.kind == "guest" else "Your own workspace"
        st.caption(f":material/person: {kept}")
