"""The administrator's forms for adding and changing accounts."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.server.accounts import Accounts
from biopsybench.server.passwords import SHORTEST
from biopsybench.store.access import Person
from biopsybench.store.formats import MB
from pages.widgets import session
from pages.widgets.text import plain

_ERASE = "erase"


def accounts() -> Accounts:
    """Checked at each use, because a dialog runs without the rest of its page."""
    visitor = session.visitor()
    if not visitor.is_admin:
        raise InputError("This is for administrators. Ask one of them.")
    return Accounts(session.site().store, visitor.name)


@contextmanager
def _reporting(done: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.error(plain(error))
    else:
        st.toast(plain(done))
        st.session_state["accounts changed"] = _round() + 1
        st.rerun()


def _round() -> int:
    """Part of each form's keys, so that it empties after a success and keeps its entries after a mistake."""
    return st.session_state.get("accounts changed", 0)


def _password_box(label: str) -> str:
    hint = f"{SHORTEST} characters or more"
    return st.text_input(label, type="password", placeholder=hint, autocomplete="new-password")


def add_account() -> None:
    with st.form(f"add account {_round()}"):
        st.markdown("**Add an account**")
        name = st.text_input("Name", autocomplete="off")
        password = _password_box("First password")
        is_admin = st.checkbox("Administrator")
        if st.form_submit_button("Add account", type="primary"):
            with _reporting(f"Added {name}. The password can be changed on the Account page."):
                accounts().add(name, password, is_admin)


def manage_account() -> None:
    # Her own account is left out, so that the last administrator cannot lock herself out.
    me = session.workspace().person
    others = {each.id: each for each in session.site().store.people.members() if each.id != me.id}
    if not others:
        return
    with st.container(border=True):
        st.markdown("**Change an account**")
        chosen = st.selectbox("Account", others, index=None, format_func=lambda id: others[id].name, key="managed")
        if chosen is None:
            return
        person = others[chosen]
        with st.container(horizontal=True):
            if st.button("Admit" if person.disabled else "Suspend", help="A suspended account keeps its work."):
                with _reporting(f"{'Admitted' if person.disabled else 'Suspended'} {person.name}."):
                    accounts().set_suspended(person, not person.disabled)
            if st.button("Make ordinary member" if person.is_admin else "Make administrator"):
                with _reporting(f"Changed the role of {person.name}."):
                    accounts().set_admin(person, not person.is_admin)
            if st.button("Remove"):
                _confirm_removal(person)
        if person.kind == "account":
            with st.form(f"set password {person.id} {_round()}", border=False):
                password = _password_box("New password")
                if st.form_submit_button("Set password"):
                    with _reporting(f"{person.name} has a new password, and is signed out everywhere."):
                        accounts().set_password(person, password)


def manage_guests() -> None:
    """A guest who has lost her cookie can neither reach nor delete what she stored, so somebody else must."""
    store = session.site().store
    if not (guests := store.people.guests_with_work()):
        return
    stored = store.storage_by_person()
    st.subheader("Guests' work", anchor=False)
    st.caption("Each opens only in the browser that made it. If that is lost, remove the guest, and keep or erase it.")
    for guest in guests:
        with st.container(horizontal=True, vertical_alignment="center"):
            size = stored.get(guest.id, 0) / MB
            st.markdown(f"A guest since {guest.created:%d %b %Y, %H:%M} UTC, with {size:,.2f} MB", width="content")
            if st.button("Remove", key=f"remove {guest.id}"):
                _confirm_removal(guest)


@st.dialog("Remove this account?")
def _confirm_removal(person: Person) -> None:
    st.markdown(f"**{plain(person.name)}** will be shut out at once. This cannot be undone.")
    if person.kind == "oidc" and session.site().settings.oidc_groups:
        st.warning("Anyone in an admitted group at the institution can sign in afresh. Suspending prevents that.")
    everyone = [session.workspace().person, *session.site().store.people.members()]
    heirs = {each.id: each for each in everyone if each.id != person.id}
    choices = {**{id: f"Give it to {each.name}" for id, each in heirs.items()}, _ERASE: "Erase it"}
    choice: str | None = _ERASE
    if accounts().has_work(person):
        choice = st.selectbox("This account's work", choices, index=None, format_func=choices.__getitem__)
        if choice == _ERASE:
            st.warning("Studies and models that colleagues made from it are erased too.")
    if st.button("Remove for good", type="primary", disabled=choice is None):
        with _reporting(f"Removed {person.name}."):
            accounts().remove(person, heirs.get(choice or _ERASE))
