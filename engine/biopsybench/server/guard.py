"""The one place that decides who is asking, for pages, the websocket, uploads and downloads alike."""

import asyncio
import re
from collections.abc import Callable, Collection
from urllib.parse import urlencode

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biopsybench.server import identity, reach
from biopsybench.server.site import Site
from biopsybench.server.watching import Losses, Standing, WatchedSocket

# .streamlit/config.toml maps these to `st.user`, and Streamlit resumes a session only if both are as they were.
# So nobody resumes another's, nor her own once its fragments and state may hold what she can no longer open.
_PEOPLE, _STANDING = b"x-biopsybench-people", b"x-biopsybench-standing"

# Streamlit hands media to anyone who has the address, and its metrics describe everybody's sessions.
_CLOSED = ("/media/", "/_stcore/metrics", "/_stcore/agent/", "/auth/")
_SAFETY_HEADERS = {
    # Whatever finds its way into a page, the browser will ask no other host for anything.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Callable[[], Site], public_pages: Collection[str]) -> None:
        self.app = app
        self.site = site
        self.losses = Losses()
        self.open_paths = {f"/{name}" for name in (*public_pages, "health", "open")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        site, request = self.site(), HTTPConnection(dict(scope))
        path = scope["path"].removeprefix(site.base)
        people = {} if path.startswith("/static/") else await asyncio.to_thread(identity.identify, site, request)
        if refusal := self._refusal(site, request, path, known=bool(people)):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
            return await refusal(scope, receive, send)

        # Origin has been checked. Shown one it did not know, Streamlit would ask the internet for our address.
        headers = [(name, value) for name, value in scope["headers"] if name not in (_PEOPLE, _STANDING, b"origin")]
        headers.append((_PEOPLE, " ".join(person.id for person in people.values()).encode()))
        scope = {**scope, "headers": headers, "state": {**scope.get("state", {}), "site": site, "people": people}}
        if scope["type"] == "http":
            welcome = not people and reach.is_local(site, request) and not path.startswith("/static/")
            return await self.app(scope, receive, _finishing(site, request, send, welcome_guest=welcome))
        standing = await asyncio.to_thread(Standing, site, request, people, self.losses)
        headers.append((_STANDING, b"%d" % standing.mark))
        socket = WatchedSocket(receive, send, standing.holds)
        try:
            await self.app(scope, socket.receive, socket.send)
        finally:
            socket.abandon()

    def _refusal(self, site: Site, request: HTTPConnection, path: str, *, known: bool) -> Response | None:
        if not reach.host_is_ours(site, request):
            return PlainTextResponse("This server does not answer to that name. See `serve --public-url`.", 400)
        if not reach.origin_is_ours(site, request):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if path.startswith(_CLOSED):
            return PlainTextResponse("Not found.", 404)
        if known:
            return None
        if path.startswith("/_stcore/upload_file/"):
            return PlainTextResponse("Sign in to upload a file.", 403)
        if re.fullmatch(r"/\w+", path) and path not in self.open_paths and not reach.is_local(site, request):
            wanted = f"{path[1:]}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")
            return RedirectResponse(f"{site.base}/sign-in?{urlencode({'next': wanted})}", 303)
        return None


def _finishing(site: Site, request: HTTPConnection, send: Send, *, welcome_guest: bool) -> Send:
    """Add the safety headers, and give a new browser a guest workspace along with its first page."""

    async def finish(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_SAFETY_HEADERS)
            if welcome_guest and _is_page(message["status"], headers):
                headers.append("Set-Cookie", await asyncio.to_thread(_guest_cookie, site, request))
        await send(message)

    return finish


def _is_page(status: int, headers: Headers) -> bool:
    return status == 304 or (status == 200 and headers.get("content-type", "").startswith("text/html"))


def _guest_cookie(site: Site, request: HTTPConnection) -> str:
    return identity.admit(site, request, Response(), site.store.people.add_guest()).headers["set-cookie"]
