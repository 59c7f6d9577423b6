"""Whose workspace this is, what it holds, and the ways in and out."""

import streamlit as st

from biopsybench.prose import counted
from biopsybench.server.accounts import Accounts
from biopsybench.store.formats import MB
from pages.widgets import session
from pages.widgets.holdings import show_holdings
from pages.widgets.signing_in import leaving_button
from pages.widgets.text import plain

site, visitor = session.site(), session.visitor()
person = visitor.person

st.title("Who can see your work?")
if person is None:
    st.markdown("You are not signed in, so you see only the public demonstration.")
    if site.can_sign_in:
        leaving_button("Sign in", "sign-in", primary=True)
    else:
        st.info("This server has no accounts yet. Its administrator adds one with `biopsybench users add NAME`.")
    st.stop()

if visitor.has_account:
    st.markdown(f"You are signed in as **{plain(person.name)}**. Your work is private until you share it.")
elif person.kind == "owner":
    st.markdown("Only you. This workspace opens with the link that the server prints when it starts, from any browser.")
else:
    st.markdown(
        "Only this browser. You are a **guest**, and clearing its cookies would lose the way back to your work. "
        "If you started this server, open the link that it printed to reach your own workspace."
    )
if st.query_params.pop("changed", None):
    st.success("Your password is changed, and your other browsers are signed out.")

with st.container(horizontal=True):
    if not visitor.has_account and site.can_sign_in:
        leaving_button("Sign in", "sign-in", primary=True, then="account")
    if person.kind == "account":
        leaving_button("Change password", "password")
    if person.kind != "guest":
        leaving_button("Sign out", "sign-out", post=True)
if not visitor.has_account and site.can_sign_in:
    st.caption("Once you have signed in, this page offers to move your work into your account.")

workspace = session.workspace()
for earlier in visitor.earlier:
    if count := len(site.store.workspace(earlier.id).holdings(owned=True)):
        with st.container(border=True):
            role = "a guest" if earlier.kind == "guest" else "this server's owner"
            st.markdown(f"This browser also holds **{counted(count, 'item')}** that you made as {role}.")
            if st.button(f"Move into {'my account' if visitor.has_account else 'this workspace'}", key=earlier.id):
                Accounts(site.store, person.name).give_work(earlier, person)
                st.rerun()

used, allowed = workspace.storage_used() / MB, site.store.limits().storage_mb
st.subheader("Your work")
st.progress(min(used / allowed, 1.0), text=f"{used:,.1f} of {allowed:,} MB in use")
show_holdings(workspace)
