"""Files that a page has offered. Each is made only when it is fetched, and only for the person it was offered to."""

import hashlib
import mimetypes
import re
import secrets
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response

from biopsybench.errors import InputError
from biopsybench.server.logs import log
from biopsybench.server.notices import notice

# Lets a file's maker ask whose workspace it is in, although it runs outside any page.
downloader: ContextVar[str | None] = ContextVar("downloader", default=None)

_shelves: WeakValueDictionary[str, "Shelf"] = WeakValueDictionary()


@dataclass(frozen=True)
class Offer:
    filename: str
    make_bytes: Callable[[], bytes]
    item_id: str | None
    borrowed: frozenset[str]  # what colleagues were sharing with her at the time


class Shelf:
    """One open page's offers. Its session holds the only reference, so they go when the session does."""

    def __init__(self, person_id: str | None) -> None:
        self.person_id = person_id
        self._id = secrets.token_urlsafe(18)
        self._current: dict[str, Offer] = {}
        self._previous: dict[str, Offer] = {}
        _shelves[self._id] = self

    def restock(self) -> None:
        """Begin a run of the page. The last run's links are still on screen, so they live one run longer."""
        self._previous, self._current = self._current or self._previous, {}

    def add(self, key: str, offer: Offer) -> str:
        """Return the offer's address, relative to the site."""
        slot = hashlib.sha256(key.encode()).hexdigest()[:16]
        self._current[slot] = offer
        return f"download/{self._id}/{slot}"

    def find(self, slot: str) -> Offer | None:
        return self._current.get(slot) or self._previous.get(slot)


def attachment(filename: str) -> str:
    """Return a Content-Disposition in which a user's name for a file can only be a name."""
    name = re.sub(r"[^\w .,()+\-]", "_", filename).lstrip(". ")[-150:] or "download"
    return f"attachment; filename*=UTF-8''{quote(name)}"


def download(request: Request) -> Response:
    person = next(iter(request.state.people.values()), None)
    person_id = person.id if person else None
    workspace = request.state.site.store.workspace(person_id) if person_id else None
    shelf = _shelves.get(request.path_params["shelf"])
    offer = shelf.find(request.path_params["slot"]) if shelf and shelf.person_id == person_id else None
    if offer is None or (workspace and not offer.borrowed <= workspace.shared_with_me()):
        problem = "A download link works only for the person who has its page open. Refresh that page and try again."
        return notice(request, "This download is not available", problem, 404)
    downloader.set(person_id or "")
    try:
        content = offer.make_bytes()
        if workspace:
            workspace.note_export(offer.filename, offer.item_id)
    except InputError as error:
        return notice(request, "This file could not be made", str(error), 409)
    except Exception:
        log.exception("A download failed")
        return notice(request, "This file could not be made", "The server's log shows where it went wrong.", 500)
    return Response(
        content,
        media_type=mimetypes.guess_type(offer.filename)[0] or "application/octet-stream",
        headers={"Content-Disposition": attachment(offer.filename), "Cache-Control": "no-store"},
    )
