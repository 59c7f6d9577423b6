"""Estimates at once and intervals soon after, where a comparison is too large for both within a click."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event, Semaphore
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import streamlit as st

from biopsybench.evaluation.bootstrap import UNWANTED

Result = TypeVar("Result")

# Up to this many held-out scores, the intervals take less time than a second redraw would.
SCORES_AT_ONCE = 6_000
_turns = Semaphore(2)


class _Work(NamedTuple):
    future: Future[Any]
    unwanted: Event


class Intervals:
    """Work is keyed by everything that it depends on, so an interval is never shown beside another estimate."""

    def __init__(self, scores: int, above: "Intervals | None" = None) -> None:
        """A part of the page that redraws alone takes over what the part `above` it is waiting for."""
        self._at_once = scores <= SCORES_AT_ONCE
        self._work: dict[Any, _Work] = st.session_state.setdefault("interval work", {})
        self._wanted: set[Any] = set(above._wanted) if above else set()
        self._missing: dict[Any, Callable[[], Any]] = dict(above._missing) if above else {}
        self._notice = st.empty()
        # Work in the background would slow the drawing. It resumes afterwards, from the last model that it finished.
        for key in [key for key, work in self._work.items() if not work.future.done()]:
            future, unwanted = self._work.pop(key)
            future.cancel()
            unwanted.set()

    def __call__(self, method: Callable[..., Result], *arguments: Any, **named: Any) -> Result:
        """Return the result with its intervals if they are ready, and otherwise without."""
        ready = self.when_ready(method, *arguments, **named)
        return method(*arguments, **named, intervals=False) if ready is None else ready

    def when_ready(self, method: Callable[..., Result], *arguments: Any, **named: Any) -> Result | None:
        key = (method, repr(named), *(each.name if isinstance(each, pd.Series) else repr(each) for each in arguments))
        self._wanted.add(key)
        if self._at_once and key not in self._work:
            finished: Future[Result] = Future()
            finished.set_result(method(*arguments, **named))
            self._work[key] = _Work(finished, Event())
        if key in self._work:
            return self._work[key].future.result()
        self._missing[key] = partial(method, *arguments, **named)
        self._notice.caption(":material/hourglass_top: Intervals are pending. The estimates are final.")
        return None

    def follow(self) -> None:
        """Call last: start what is missing, and redraw when it is there."""
        for key in self._work.keys() - self._wanted:
            del self._work[key]
        # One thread a visitor, because each table reuses the draws of those above it.
        thread = st.session_state.setdefault("interval thread", ThreadPoolExecutor(1, "intervals"))
        for key, job in self._missing.items():
            unwanted = Event()
            self._work[key] = _Work(thread.submit(_in_turn, job, unwanted), unwanted)
        if self._missing:
            _redraw_when_done([self._work[key].future for key in self._missing])


def _in_turn(job: Callable[[], Result], unwanted: Event) -> Result:
    UNWANTED.set(unwanted)
    with _turns:
        return job()


@st.fragment(run_every=0.5)
def _redraw_when_done(work: list[Future[Any]]) -> None:
    if any(each.done() for each in work):
        st.rerun()
