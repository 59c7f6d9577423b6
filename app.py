"""The dashboard. Start it with `biopsybench serve` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from biopsybench.paths import APP_ROOT
from biopsybench.server.guard import Guard
from biopsybench.server.routes import routes
from pages.navigation import PUBLIC, run_pages
from pages.widgets import session
from pages.widgets.signing_in import show_visitor

MARK = """<path d="M2 22C2 6 6 2 22 2" fill="none" stroke="#2b8fad" stroke-width="3" stroke-linecap="round"/>
<circle cx="7.5" cy="6.5" r="4" fill="#d55e00"/>"""
ICON = f'<svg viewBox="0 0 24 24">{MARK}</svg>'
WORDMARK = f"""<svg viewBox="0 0 150 24" width="150" height="24">{MARK}
<text x="29" y="18" font-family="sans-serif" font-size="17" font-weight="600" fill="#2b8fad" textLength="118"
lengthAdjust="spacingAndGlyphs">biopsybench</text></svg>"""


def main() -> None:
    st.set_page_config(page_title="biopsybench", page_icon=ICON, layout="wide", initial_sidebar_state=230)
    st.logo(WORDMARK)
    st.html(APP_ROOT / "pages" / "style.css")
    visitor = session.begin_run()
    with st.sidebar:
        show_visitor()
    run_pages(visitor)


# Given a function, Streamlit cannot run a file in pages/ by its address and so skip `main`.
app = st.App(
    main,
    lifespan=lambda _app: session.site().running(),
    middleware=[Middleware(Guard, session.site, PUBLIC)],
    routes=routes(session.base_path()),
    on_script_error=session.show_error,
)
