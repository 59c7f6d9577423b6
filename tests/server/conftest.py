import pytest
from argon2 import PasswordHasher
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient

from biopsybench.server import passwords
from biopsybench.server.accounts import Accounts
from biopsybench.server.guard import Guard
from biopsybench.server.routes import routes
from biopsybench.server.settings import Settings
from biopsybench.server.site import Site


async def page(request):
    return HTMLResponse(request.headers["x-biopsybench-people"])


async def stream(socket):
    await socket.accept()
    async for asked in socket.iter_text():
        await socket.send_text(socket.headers[f"x-biopsybench-{asked}"])
    await socket.close()


class Lab:
    """The real guard, routes and store, in front of pages that only say whom the guard let in."""

    password = "a few unrelated words"

    def __init__(self, home, host="127.0.0.1", base="", **settings):
        self.site = Site(home, Settings(**settings), host, base=base)
        self.store = self.site.store
        self.accounts = Accounts(self.store, "the tests")
        self.app = Starlette(
            routes=[*routes(base), WebSocketRoute(f"{base}/_stcore/stream", stream), Route("/{rest:path}", page)],
            middleware=[
                Middleware(Guard, lambda: self.site, ["home", "account"]),
                Middleware(SessionMiddleware, secret_key="tests"),
            ],
        )

    def browser(self, url=None, address="127.0.0.1", **options):
        return TestClient(self.app, url or self.site.url, client=(address, 1), **options)

    def signed_in(self, name, **options):
        person = self.store.people.named(name) or self.accounts.add(name, self.password)
        browser = self.browser(**options)
        assert browser.post("/sign-in", data={"name": name, "password": self.password}).text.split()[0] == person.id
        return person, browser


@pytest.fixture
def make_lab(tmp_path, monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
    return lambda **options: Lab(tmp_path / "home", **options)


@pytest.fixture
def laptop(make_lab):
    return make_lab()


@pytest.fixture
def lab(make_lab):
    return make_lab(public_url="https://lab.test")
