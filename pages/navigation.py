"""Which pages a visitor is offered, with the main path first."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.paths import APP_ROOT
from pages.widgets.text import plain

if TYPE_CHECKING:
    from pages.widgets.session import Visitor

SECTIONS = {
    "": {"home": "Home"},
    "Run a study": {"data": "Data", "train": "Train", "compare": "Compare", "report": "Report"},
    "Use a model": {
        "patient": "One patient",
        "formula": "Formula",
        "explain": "Explain",
        "validate": "Freeze and validate",
    },
    "Cytology": {
        "belief_entry": "Read a case",
        "belief_cases": "Saved cases",
        "belief_series": "Series",
        "belief_teaching": "Teaching",
        "belief_networks": "Networks",
    },
    "More": {
        "scores": "Scores from elsewhere",
        "images": "Images",
        "planning": "Plan a study",
        "papers": "The papers",
        "account": "Account",
        "admin": "Administration",
    },
}
PUBLIC = ("home", "account")

# Streamlit disables a row of tabs for a moment as it redraws them, which drops the focus and stops the arrow keys.
_FOCUS = """
document.querySelector('[data-testid=stMain]').focus({preventScroll: true});
if (!window.tabKeeper) {
  let tabs;
  addEventListener('focusin', event => tabs = event.target.closest('[role=tablist]'), true);
  addEventListener('pointerdown', event => tabs = event.target.closest('[role=tablist]'), true);
  window.tabKeeper = new MutationObserver(() => {
    const chosen = tabs?.querySelector('[aria-selected=true]');
    if (document.activeElement === document.body) chosen?.focus({preventScroll: true});
  });
  tabKeeper.observe(document.body, {subtree: true, attributeFilter: ['aria-disabled']});
}
"""


def _offered(name: str, visitor: "Visitor") -> bool:
    return visitor.is_admin if name == "admin" else visitor.has_workspace or name in PUBLIC


def _move_focus_to(title: str) -> None:
    """Spare a keyboard the rest of the navigation. The script runs only when its text, and so the page, changes."""
    st.html(f'<i class="opened-page" title="{title}"></i><script>{_FOCUS}</script>', unsafe_allow_javascript=True)


def run_pages(visitor: "Visitor") -> None:
    pages = {
        section: [
            st.Page(APP_ROOT / "pages" / f"{name}.py", title=title, default=name == "home")
            for name, title in titles.items()
            if _offered(name, visitor)
        ]
        for section, titles in SECTIONS.items()
    }
    page = st.navigation({section: listed for section, listed in pages.items() if listed}, expanded=True)
    st.sidebar.caption("A research and teaching tool, not a medical device.")
    _move_focus_to(page.title)
    try:
        page.run()
    except InputError as error:
        st.error(plain(error))
