"""A study while it trains, and the way on when it has ended."""

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from biopsybench.figures import style
from pages.widgets.pickers import remember
from pages.widgets.session import workspace
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.store.progress import Curve, JobProgress
    from biopsybench.store.studies import StudyInfo


def show_study(info: "StudyInfo") -> None:
    with st.container(border=True):
        st.subheader(plain(info.name), anchor=False)
        if info.status in ("queued", "running"):
            _while_training(info)
        elif info.status == "finished":
            _finished(info)
        elif info.status == "cancelled":
            st.info("This study was cancelled, so it has no results.")
        else:
            st.error(f"This study failed. {plain(workspace().progress(info.id).failure or '')}")


@st.fragment(run_every=1)
def _while_training(info: "StudyInfo") -> None:
    progress = workspace().progress(info.id)
    if not progress.active:
        st.rerun()
    st.progress(min(progress.fraction, 1.0), _describe(progress))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Cancel", key=f"cancel {info.id}", disabled=info.access == "view"):
            workspace().cancel(info.id)
            st.rerun()
        st.caption("Training goes on if you change page, refresh or close the browser.")
    curves = progress.curves[:2]
    for column, curve in zip(st.columns(len(curves) or 1), curves, strict=False):
        with column:
            _show_curve(curve)


def _show_curve(curve: "Curve") -> None:
    """Draw with Vega-Lite, which redraws in place. A Plotly chart is rebuilt at every change, and would flicker."""
    points = [
        {"generation": generation, "island": island, "fitness": round(fitness, 4)}
        for generation, islands in zip(curve.generations, curve.fitness, strict=True)
        for island, fitness in enumerate(islands, 1)
        if fitness is not None
    ]
    several = any(len(islands) > 1 for islands in curve.fitness)
    colours = style.PALETTE if several else [style.colour(curve.model)]
    chart = {
        "title": f"{curve.model}, a line for each island" if several else curve.model,
        "height": 260,
        "mark": {"type": "line", "interpolate": "step-after"},
        "encoding": {
            "x": {"field": "generation", "type": "quantitative", "title": "Generation"},
            "y": {
                "field": "fitness",
                "type": "quantitative",
                "title": "Best training fitness",
                "scale": {"zero": False},
            },
            "color": {"field": "island", "type": "nominal", "legend": None, "scale": {"range": colours}},
        },
    }
    st.vega_lite_chart(pd.DataFrame(points), chart, alt="Live fitness curve")


def _describe(progress: "JobProgress") -> str:
    done = f"{progress.done:,} of {progress.total:,} fits done"
    if progress.waiting_for:
        return f"{done}. Waiting for {plain(progress.waiting_for)}."
    if progress.place:
        return f"{done}. Place {progress.place} in the queue."
    if progress.seconds_left is None:
        return f"{done}. Starting."
    seconds = max(1, round(progress.seconds_left))
    return f"{done}. About {f'{seconds} s' if seconds < 90 else f'{round(seconds / 60):,} minutes'} left."


def _finished(info: "StudyInfo") -> None:
    result = workspace().result(info.id)
    if result.labels:
        st.success(f"Finished: {plain(', '.join(result.labels))}, by {info.study.split.describe()}.")
    for label, reason in result.failures.items():
        st.error(f"{plain(label)} failed. {plain(reason)}")
    if result.labels and st.button("See the results", type="primary", key=f"results {info.id}"):
        remember("study", info.id)
        st.switch_page("pages/compare.py", query_params={"study": info.id})
