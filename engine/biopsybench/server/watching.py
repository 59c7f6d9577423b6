"""Closing the websocket of a page whose reader has lost a right. Left alone, it would never ask again."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import Message, Receive, Send

from biopsybench.errors import InputError
from biopsybench.server import identity
from biopsybench.server.site import Site
from biopsybench.store.access import Person
from biopsybench.store.audit import Event
from biopsybench.store.workspace import Workspace

RECHECK_SECONDS = 1.0


class Standing:
    """The rights with which a page was opened. Its browser reconnects by itself, and is shown what is left."""

    def __init__(self, site: Site, request: HTTPConnection, people: dict[identity.Role, Person]) -> None:
        self._site, self._request, self._people = site, request, people
        self._workspace = Workspace(site.store, next(iter(people.values()))) if people else None
        self._borrowed: frozenset[str] = frozenset()
        self._latest: list[Event] = []

    def begin(self) -> int:
        """Note her shares, and return a mark that differs from an earlier page's if she may have lost one since."""
        with suppress(InputError):  # She was removed this very moment, and `holds` will say so.
            # In this order, any loss either changes the mark or is seen by `holds`.
            if self._workspace and self._has_lost_no_share():
                return self._workspace.last_withdrawal()
        return 0

    def holds(self) -> bool:
        with suppress(InputError):
            return identity.identify(self._site, self._request) == self._people and self._has_lost_no_share()
        return False

    def _has_lost_no_share(self) -> bool:
        # Every change of sharing enters the audit record, whose last line is quicker to read than her shares.
        if self._workspace is None or (latest := self._site.store.audit(1)) == self._latest:
            return True
        before, self._borrowed, self._latest = self._borrowed, self._workspace.shared_with_me(), latest
        return before <= self._borrowed


class WatchedSocket:
    """Asks before each message from the browser, and every second while it is silent."""

    def __init__(self, receive: Receive, send: Send, still_valid: Callable[[], bool]) -> None:
        self._receive, self._send, self._still_valid = receive, send, still_valid
        self._waiting: asyncio.Future[Message] | None = None
        self._cut_off = False

    async def receive(self) -> Message:
        self._waiting = asyncio.ensure_future(self._receive())
        while True:
            arrived, _ = await asyncio.wait([self._waiting], timeout=RECHECK_SECONDS)
            if arrived and self._waiting.result()["type"] != "websocket.receive":
                return self._waiting.result()
            if not await asyncio.to_thread(self._still_valid):
                await self.send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
                self._cut_off = True
                return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}
            if arrived:
                return self._waiting.result()

    async def send(self, message: Message) -> None:
        if not self._cut_off:
            await self._send(message)

    def abandon(self) -> None:
        if self._waiting:
            self._waiting.cancel()
