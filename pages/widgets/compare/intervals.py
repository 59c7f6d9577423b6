"""Estimates at once and intervals soon after, where a comparison is too large for both within a click."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

Result = TypeVar("Result")

# Up to this many held-out scores, the intervals take less time than a second redraw would.
SCORES_AT_ONCE = 12_000
_background = ThreadPoolExecutor(max_workers=2, thread_name_prefix="intervals")


class Intervals:
    """Work is keyed by everything that it depends on, so an interval is never shown beside another estimate."""

    def __init__(self, scores: int) -> None:
        self._at_once = scores <= SCORES_AT_ONCE
        self._earlier: dict[Any, Future[Any]] = st.session_state.get("interval work", {})
        self._wanted: dict[Any, Callable[[], Any]] = {}
        self._missing: list[Any] = []
        self._notice = st.empty()

    def __call__(self, method: Callable[..., Result], *arguments: Any, **named: Any) -> Result:
        """Return the result with its intervals if they are ready, and otherwise without."""
        ready = self.when_ready(method, *arguments, **named)
        return method(*arguments, **named, intervals=False) if ready is None else ready

    def when_ready(self, method: Callable[..., Result], *arguments: Any, **named: Any) -> Result | None:
        if self._at_once:
            return method(*arguments, **named)
        key = (method, repr(named), *(each.name if isinstance(each, pd.Series) else repr(each) for each in arguments))
        self._wanted[key] = lambda: method(*arguments, **named)
        if key in self._earlier and self._earlier[key].done():
            return self._earlier[key].result()
        self._missing.append(key)
        self._notice.caption(":material/hourglass_top: Intervals are pending. The estimates are final.")
        return None

    def follow(self) -> None:
        """Call last: start what is missing, so that it does not slow the drawing, and redraw when it is there."""
        for key in self._earlier.keys() - self._wanted.keys():
            self._earlier[key].cancel()
        work = {key: self._earlier.get(key) or _background.submit(job) for key, job in self._wanted.items()}
        st.session_state["interval work"] = work
        if self._missing:
            _redraw_when_done([work[key] for key in self._missing])


@st.fragment(run_every=0.5)
def _redraw_when_done(work: list[Future[Any]]) -> None:
    if any(each.done() for each in work):
        st.rerun()
