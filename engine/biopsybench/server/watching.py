"""Closing the websocket of a page whose reader has lost a right. Left alone, it would never ask again."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from threading import Lock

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


class Losses:
    """How often each person has lost a share. Sessions end with the server, so this need not outlive it."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, frozenset[str]]] = {}
        self._lock = Lock()

    def count(self, workspace: Workspace) -> int:
        with self._lock:
            count, before = self._known.get(workspace.person.id, (0, frozenset()))
            borrowed = workspace.shared_with_me()
            count += not before <= borrowed
            self._known[workspace.person.id] = count, borrowed
            return count


class Standing:
    """The rights with which a page was opened. Its browser reconnects by itself, and is shown what is left."""

    def __init__(
        self, site: Site, request: HTTPConnection, people: dict[identity.Role, Person], losses: Losses
    ) -> None:
        self._site, self._request, self._people, self._losses = site, request, people, losses
        self._latest: list[Event] = []
        self._lost = 0
        self.mark = self._shares_lost()

    def holds(self) -> bool:
        return self._shares_lost() == self.mark and identity.identify(self._site, self._request) == self._people

    def _shares_lost(self) -> int:
        # Every change of sharing enters the audit record, whose last line is quicker to read than her shares.
        if self._people and (latest := self._site.store.audit(1)) != self._latest:
            workspace = Workspace(self._site.store, next(iter(self._people.values())))
            with suppress(InputError):  # She was removed this very moment, and `identify` will say so.
                self._lost, self._latest = self._losses.count(workspace), latest
        return self._lost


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
            # Also as she leaves, so that a share which her page has only just opened is known to be hers to lose.
            valid = await asyncio.to_thread(self._still_valid)
            if arrived and self._waiting.result()["type"] != "websocket.receive":
                return self._waiting.result()
            if not valid:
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
