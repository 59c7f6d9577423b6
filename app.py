"""The dashboard. Start it with `biopsybench serve` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from biopsybench.server.guard import Guard
from biopsybench.server.routes import routes
from pages.navigation import PUBLIC, run_pages
from pages.widgets import session
from pages.widgets.signing_in import show_visitor


def main() -> None:
    # An emoji, because a Material icon would be fetched from Google.
    st.set_page_config(page_title="biopsybench", page_icon="🔬", layout="wide")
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
