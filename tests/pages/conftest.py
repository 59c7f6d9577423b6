from functools import partial

import pytest
from streamlit.testing.v1 import AppTest, app_test

from biopsybench.paths import APP_ROOT
from pages.widgets import session


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The empty store behind `open_page`. Nothing trains, because no supervisor runs."""
    monkeypatch.setenv("BIOPSYBENCH_HOME", str(tmp_path / "home"))
    session.site.cache_clear()
    yield session.site().store
    session.site().store.close()
    session.site.cache_clear()


@pytest.fixture
def workspace(store):
    """The workspace of the person who opens pages, unless a test names another."""
    return store.workspace(store.people.local_owner().id)


@pytest.fixture
def open_page(workspace, tmp_path, monkeypatch):
    """Run a page through the app's own entry point, without a browser: `open_page("compare", study=id)`."""
    # AppTest cannot call an `st.App`'s function, so a script beside a link to the pages does.
    script = tmp_path / "entry.py"
    script.write_text("import app\napp.main()\n")
    (tmp_path / "pages").symlink_to(APP_ROOT / "pages")
    monkeypatch.setattr(app_test, "PagesManager", partial(app_test.PagesManager, disable_pages_directory=True))

    def run(name, *people, **query):
        page = AppTest.from_file(script, default_timeout=120)
        page.user = {"people": " ".join(person.id for person in people or [workspace.person])}
        page.query_params.update(query)
        return page.switch_page(f"pages/{name}.py").run()

    return run
