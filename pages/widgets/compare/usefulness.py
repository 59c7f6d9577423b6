"""Whether the risks can be believed, and what they would do in another clinic."""

import streamlit as st

from biopsybench.figures.registry import Drawn, draw_charts
from biopsybench.figures.tables import prevalence_table
from pages.widgets.charts import show
from pages.widgets.compare.view import View
from pages.widgets.tables import show_table
from pages.widgets.text import plain

CLEAR_AT_ONCE = 3
ACROSS = 2


def show_usefulness(view: View) -> None:
    comparison = view.comparison
    _at_prevalence(view)
    st.subheader("Can the risks be believed, and acted on?", anchor=False)
    models = st.pills(
        "Models drawn",
        comparison.models,
        selection_mode="multi",
        default=comparison.models[:CLEAR_AT_ONCE],
        format_func=plain,
        key=view.key("drawn"),
    )
    if not models:
        st.info("Choose a model to draw.")
        return
    _show_charts(draw_charts(comparison, tuple(models), view.intervals, slice(ACROSS)))
    if set(models) - set(comparison.probabilities):
        st.caption("Calibration and decision curves need probabilities, so scores on other scales are left out.")
    with (more := st.expander("More figures", key="more figures", on_change="rerun")):
        if more.open:
            others = draw_charts(comparison, tuple(models), view.intervals, slice(ACROSS, None))
            _show_charts(others)
            if not others:
                st.caption("The other figures need probabilities.")


def _show_charts(drawn: list[Drawn]) -> None:
    for start in range(0, len(drawn), ACROSS):
        for column, each in zip(st.columns(ACROSS), drawn[start : start + ACROSS], strict=False):
            with column:
                show(each.figure, each.name, about=each.title)
                st.caption(f"**{each.title}.** {plain(each.caption)}")


def _at_prevalence(view: View) -> None:
    comparison, words = view.comparison, view.words
    st.subheader("What would happen in your clinic?", anchor=False)
    here = comparison.prevalence()
    percent = st.number_input(
        f"Of 100 such {plain(words.units)} in your clinic, how many are {plain(words.positive)}?",
        0.1,
        99.9,
        min(max(round(100 * here.value, 1), 0.1), 99.9),
        1.0,
        "%g",
        help="The prevalence. This assumes that sensitivity and specificity carry over to your cases.",
        key=view.key("prevalence"),
    )
    table = view.intervals(comparison.at_prevalence, percent / 100, view.rule)
    st.markdown(" ".join(map(plain, table["sentence"][table["model"] == comparison.main])))
    show_table(prevalence_table(table, words), "Predictive values at that prevalence")
    st.caption(f"In these data the share is {here.text('.1%')}.")
