"""Who is looking at the page, as the guard decided, and her workspace."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import streamlit as st

from biopsybench import paths
from biopsybench.errors import InputError
from biopsybench.server.downloads import Shelf, downloader
from biopsybench.server.settings import Settings
from biopsybench.server.site import Site
from biopsybench.store.access import Person
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.store.workspace import Workspace


@dataclass(frozen=True)
class Visitor:
    person: Person | None
    # The guest's or owner's workspace that this browser used before she signed in.
    earlier: tuple[Person, ...] = ()

    @property
    def name(self) -> str:
        return self.person.name if self.person else "Visitor"

    @property
    def has_workspace(self) -> bool:
        return self.person is not None

    @property
    def has_account(self) -> bool:
        return self.person is not None and self.person.kind not in ("guest", "owner")

    @property
    def is_admin(self) -> bool:
        return self.person is not None and self.person.is_admin


def base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@cache
def site() -> Site:
    host, port = st.get_option("server.address"), st.get_option("server.port")
    return Site(paths.home(), Settings.from_environment(), host, port, base_path())


def site_url() -> str:
    """Return the address at which this visitor reaches the site."""
    page = urlsplit(st.context.url or site().url)
    return site().settings.public_url or f"{page.scheme}://{page.netloc}{site().base}"


def visitor() -> Visitor:
    ids = downloader.get()
    if ids is None:
        ids = str(st.user.get("people") or "")
    person, *earlier = [site().store.people.get(each) for each in ids.split()] or [None]
    if person is None or person.disabled:
        return Visitor(None)
    return Visitor(person, tuple(filter(None, earlier)))


def workspace() -> "Workspace":
    person = visitor().person
    if person is None:
        raise InputError("This needs an account. Sign in on the Account page.")
    return site().store.workspace(person.id)


def shelf() -> Shelf:
    if "download shelf" not in st.session_state:
        person = visitor().person
        st.session_state["download shelf"] = Shelf(person.id if person else None)
    return st.session_state["download shelf"]


def begin_run() -> Visitor:
    shelf().restock()
    return visitor()


def show_error(error: Exception) -> bool:
    """Show what a page, a fragment or a callback raised, without a traceback."""
    if isinstance(error, InputError):
        st.error(plain(error))
    else:
        st.error("Something went wrong on this page. Your saved work is untouched, and the server's log shows where.")
    return True
