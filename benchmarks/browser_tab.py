"""A browser tab without the browser: it speaks Streamlit's websocket protocol, so twenty cost almost nothing."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any, Self

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

PATIENCE_SECONDS = 120
# The field of WidgetState in which a browser sends each kind of control's choice.
_FIELDS = {"tabs": "string_value", "selectbox": "string_value", "radio": "string_value", "checkbox": "bool_value"}


class PageError(Exception):
    """The page showed an error, or lacked a control that the visit needs."""


@dataclass
class Control:
    id: str
    kind: str
    label: str
    options: list[str]
    fragment: str


class Tab:
    def __init__(self, url: str, cookie: str) -> None:
        address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
        headers = {"Cookie": cookie, "Origin": url}
        self._opening = connect(
            address, subprotocols=["streamlit"], additional_headers=headers, max_size=None, proxy=None
        )
        self._page, self._page_hash, self._query = "", "", ""
        self._cached: dict[str, ForwardMsg] = {}
        self._timers: dict[str, tuple[float, float]] = {}
        self._controls: dict[tuple[int, ...], Control] = {}
        self._texts: dict[tuple[int, ...], str] = {}
        self._chosen: dict[str, WidgetState] = {}

    async def __aenter__(self) -> Self:
        self._socket = await self._opening
        return self

    async def __aexit__(self, *_: Any) -> None:
        await self._socket.close()

    def says(self, words: str) -> bool:
        return any(words in text for text in self._texts.values())

    def controls(self, kind: str, named: str = "") -> list[Control]:
        """Return the controls of a kind, in the page's order, that have these words in their label or key."""
        on_page = [control for _, control in sorted(self._controls.items())]
        if found := [each for each in on_page if each.kind == kind and named in f"{each.label} {each.id}"]:
            return found
        raise PageError(f"{self._page} has no {kind} named '{named}'")

    async def open(self, page: str, query: str = "") -> None:
        self._page, self._page_hash, self._query, self._chosen = page, "", query, {}
        await self._run()

    async def choose(self, control: Control, choice: str | float | tuple[float, float]) -> None:
        if control.kind == "slider":
            value: dict[str, Any] = {"double_array_value": {"data": choice if isinstance(choice, tuple) else [choice]}}
        elif control.kind == "button_group":
            value = {"string_array_value": {"data": [choice]}}
        else:
            value = {_FIELDS[control.kind]: choice}
        self._chosen[control.id] = WidgetState(id=control.id, **value)
        await self._run(control.fragment)

    async def read_for(self, seconds: float) -> None:
        """Do nothing, except what the page's own timers ask for."""
        end = time.monotonic() + seconds
        while due := sorted((at, fragment) for fragment, (at, _) in self._timers.items() if at < end):
            at, fragment = due[0]
            await asyncio.sleep(at - time.monotonic())
            self._start_timer(fragment, self._timers[fragment][1])
            await self._run(fragment, by_timer=True)
        await asyncio.sleep(end - time.monotonic())

    def _start_timer(self, fragment: str, interval: float) -> None:
        self._timers[fragment] = (time.monotonic() + interval, interval)

    async def _run(self, fragment: str = "", by_timer: bool = False) -> None:
        """Return once the server has sent the last of the page."""
        state = {"page_name": self._page, "query_string": self._query, "cached_message_hashes": list(self._cached)}
        state |= {"page_script_hash": self._page_hash, "widget_states": {"widgets": list(self._chosen.values())}}
        request = BackMsg(rerun_script={**state, "fragment_id": fragment, "is_auto_rerun": by_timer})
        await self._socket.send(request.SerializeToString())
        problems = []
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                message = ForwardMsg.FromString(await self._socket.recv())
                problems += self._take(message)
                finished = message.WhichOneof("type") == "script_finished"
                if finished and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    break
        if problems:
            raise PageError(f"{self._page}: {problems[0]}")

    def _take(self, message: ForwardMsg) -> list[str]:
        place = tuple(message.metadata.delta_path)
        if message.metadata.cacheable:
            self._cached[message.hash] = message
        message = self._cached[message.ref_hash] if message.ref_hash else message
        match message.WhichOneof("type"):
            case "new_session" if not message.metadata.run.fragment_ids:
                self._controls, self._timers, self._texts = {}, {}, {}
            case "navigation":
                self._page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "auto_rerun":
                self._start_timer(message.auto_rerun.fragment_id, message.auto_rerun.interval)
            case "page_not_found":
                return ["the page was not found"]
            case "delta":
                return self._draw(place, message.delta)
        return []

    def _draw(self, place: tuple[int, ...], delta: Any) -> list[str]:
        block, kind = delta.add_block, delta.new_element.WhichOneof("type")
        element = getattr(delta.new_element, kind) if kind else None
        if block.HasField("tab_container"):
            self._controls[place] = Control(block.tab_container.id, "tabs", "", [], delta.fragment_id)
        elif block.HasField("tab"):
            self._controls[place[:-1]].options.append(block.tab.label)
        elif kind in ("selectbox", "radio", "button_group", "slider", "checkbox"):
            options = [getattr(option, "content", option) for option in getattr(element, "options", ())]
            self._controls[place] = Control(element.id, kind, element.label, options, delta.fragment_id)
        elif kind == "markdown":
            self._texts[place] = element.body
        elif kind == "exception":
            return [element.message]
        elif kind == "alert" and element.format == Alert.ERROR:
            return [element.body]
        return []
