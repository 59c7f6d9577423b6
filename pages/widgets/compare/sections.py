"""The body of Compare for a binary outcome: the answer first, and then a tab for each further question."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.figures.tables import decisions_table
from biopsybench.studies.outside_scores import OUTSIDE
from biopsybench.studies.results import StudyResult
from biopsybench.tables.export import to_csv
from pages.widgets.compare.answer import show_headline
from pages.widgets.compare.cases import show_cases
from pages.widgets.compare.categories import show_categories
from pages.widgets.compare.choices import (
    chosen_downgrade,
    chosen_sensitivities,
    chosen_zero_positive,
    zero_positive_control,
)
from pages.widgets.compare.formulas import show_formulas
from pages.widgets.compare.intervals import Intervals
from pages.widgets.compare.ranking import show_ranking
from pages.widgets.compare.reader import show_against_reader
from pages.widgets.compare.subgroups import show_subgroups
from pages.widgets.compare.threshold import threshold_control
from pages.widgets.compare.usefulness import show_usefulness
from pages.widgets.compare.view import View
from pages.widgets.downloads import download
from pages.widgets.tables import show_table
from pages.widgets.text import plain

FILES = {
    "metrics.csv": "Metrics",
    "pairs.csv": "Paired differences",
    "birads.csv": "Categories",
    "predictions.csv": "Predictions",
}


def show_comparison(study_id: str, result: StudyResult) -> None:
    answer = st.container()
    with answer, st.spinner("Working out the answer. The first time after installing takes longest."):
        comparison = result.comparison(chosen_zero_positive(study_id))
        intervals = Intervals(len(result.predictions))
    rule = threshold_control(result, comparison, study_id)
    view = View(study_id, result, comparison, rule, intervals)
    said: tuple[str, ...] = ()
    with answer:
        if result.study.main in result.failures:
            st.warning("The main model failed, so this study has no headline. The other models follow.")
        else:
            with st.spinner("Working out the intervals"):
                headline = intervals(comparison.headline, rule)
            show_headline(headline)
            said = headline.cautions
    zero_positive_control(study_id, result)
    show_table(decisions_table(intervals(comparison.decisions, rule), view.words), "What each would spare and miss")
    st.caption(plain(" ".join([_names(result), "Brackets hold 95% intervals."])))
    _show_sections(view, said)


@st.fragment
def _show_sections(above: View, said: tuple[str, ...]) -> None:
    view = replace(above, intervals=Intervals(len(above.result.predictions), above.intervals))
    sections = _sections(view)
    tabs = st.tabs(list(sections), key=view.key("section"), on_change="rerun")
    for tab, section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    section(view)
                except InputError as error:
                    st.info(plain(error))

    st.divider()
    _downloads(view)
    notes = [f"These results come from {view.result.study.split.describe()}.", *view.comparison.notes()]
    st.caption(" ".join(plain(note) for note in notes if note not in said))
    view.intervals.follow()


def _names(result: StudyResult) -> str:
    """Spell out the labels, which every table and figure below goes by."""
    trained = {choice.name: choice.label for choice in result.study.models if choice.name != OUTSIDE}
    return " ".join(f"{name}: {result.entry(label).title}." for name, label in trained.items())


def _sections(view: View) -> dict[str, Callable[[View], None]]:
    sections: dict[str, Callable[[View], None]] = {"ROC curves": show_ranking}
    if view.comparison.reader:
        sections["BI-RADS categories" if view.comparison.schema.scale == "birads" else "Categories"] = show_categories
        sections[f"Beside the {plain(view.words.reader)}"] = show_against_reader
    sections |= {"Usefulness": show_usefulness}
    sections |= {
        "Sites" if view.result.study.split.kind == "site" else "Subgroups": show_subgroups,
        "Cases": show_cases,
    }
    formulas = {"Formula": lambda view: show_formulas(view.study_id, view.result)}
    return sections | (formulas if view.result.evolved else {})


def _downloads(view: View) -> None:
    chosen = *chosen_sensitivities(), chosen_downgrade(view.study_id)

    def make(name: str) -> bytes:
        return to_csv(view.comparison.files(view.rule, *chosen, only=name)[name])

    with st.container(horizontal=True):
        for name, label in FILES.items():
            if name != "birads.csv" or view.comparison.reader:
                download(f"{label} (CSV)", name, partial(make, name), key=name, item_id=view.study_id)
