"""The network that is open on the Networks page, with the changes that are not saved yet."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st
from pydantic import BaseModel

from biopsybench.belief.network import Network
from biopsybench.errors import InputError
from pages.widgets.text import plain


class Workbench(BaseModel):
    format: Literal[1] = 1
    opened: Network
    network: Network
    clue: str = ""
    """The one that the editor shows."""
    typed: dict[str, dict[str, Any]] = {}
    """For each of the editor's forms, the entries that are not applied yet."""

    @property
    def unsaved(self) -> bool:
        return self.network != self.opened

    def open(self, network: Network) -> None:
        self.opened = self.network = network

    def attempt(self, change: Callable[[], Network], then: Callable[[], None] = lambda: None) -> None:
        """Make a change, or say here why not, leaving all that she typed in place."""
        try:
            self.network = change()
        except InputError as error:
            st.error(plain(error))
        else:
            then()
            st.rerun()

    def replace(self, other: Callable[[], Network]) -> None:
        """Take up an unrelated network, unless that would lose changes."""
        if self.unsaved:
            st.error("This would replace your unsaved changes. Save or discard them first.")
        else:
            self.attempt(other)
