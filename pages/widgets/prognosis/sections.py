"""The body of Compare for a censored outcome: the answer first, and then a tab for each further question."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from biopsybench.figures.prognosis_tables import metrics_table
from biopsybench.prognosis import wording
from biopsybench.prognosis.files import result_files
from biopsybench.studies.plan import MAX_FOLDS
from biopsybench.studies.results import StudyResult
from biopsybench.tables.export import to_csv
from pages.widgets.answer_card import show_card
from pages.widgets.compare.formulas import show_formulas
from pages.widgets.downloads import download
from pages.widgets.prognosis import tabs
from pages.widgets.prognosis.horizon import horizon_control
from pages.widgets.prognosis.nodes import show_omissions
from pages.widgets.tables import show_table
from pages.widgets.text import plain

FILES = {"metrics.csv": "Metrics", "pairs.csv": "Paired differences", "predictions.csv": "Predictions"}
CURVE_FILES = {"groups.csv": "Good and bad", "curves.csv": "Curves"}


def show_prognosis(study_id: str, result: StudyResult) -> None:
    answer = st.container()
    with answer, st.spinner("Working out the answer. The first time after installing takes longest."):
        comparison = result.prognosis()
        comparison.metrics()
    horizon = horizon_control(study_id, comparison)
    with answer:
        if result.study.main in result.failures:
            st.warning("The main model failed, so this study has no headline. The other models follow.")
        else:
            headline = wording.headline(comparison, horizon)
            show_card(headline.answer, headline.figures, headline.sentences, headline.cautions)
    metrics = comparison.metrics(horizon)
    show_table(metrics_table(metrics), "How well each model foresees the outcome")
    explained = [
        f"**{wording.metric_label(each)}:** {wording.metric_help(each)}" for each in metrics["metric"].unique()
    ]
    st.caption(" ".join(["Brackets hold 95% intervals.", *explained]))
    show_omissions(study_id, result)

    sections = _sections(study_id, result, horizon)
    if sections:
        st.header("What is the evidence?", anchor=False)
        opened = st.tabs(list(sections), key=f"section {study_id}", on_change="rerun")
        for tab, section in zip(opened, sections.values(), strict=True):
            if tab.open:
                with tab:
                    section()

    st.divider()
    with st.container(horizontal=True):
        for name, label in (FILES | (CURVE_FILES if horizon and comparison.curves else {})).items():
            download(f"{label} (CSV)", name, partial(_file, result, horizon, name), key=name, item_id=study_id)
    st.caption(" ".join(map(plain, [wording.endpoint_note(comparison.words), *wording.notes(comparison)])))


def _sections(study_id: str, result: StudyResult, horizon: int | None) -> dict[str, Callable[[], None]]:
    comparison, sections = result.prognosis(), dict[str, Callable[[], None]]()
    if horizon and comparison.curves:
        sections["Good and bad prognosis"] = partial(tabs.show_groups, study_id, comparison, horizon)
        sections["Predicted against observed"] = partial(tabs.show_predicted, study_id, comparison, horizon)
    if horizon:
        sections["Year by year"] = partial(tabs.show_over_time, comparison)
    if len(comparison.models) > 1:
        sections["Paired differences"] = partial(tabs.show_pairs, comparison, horizon)
    if 1 < comparison.sites <= MAX_FOLDS:
        sections["Sites"] = partial(tabs.show_sites, comparison)
    if result.evolved:
        sections["Formula"] = partial(show_formulas, study_id, result)
    return sections


def _file(result: StudyResult, horizon: int | None, name: str) -> bytes:
    return to_csv(result_files(result.prognosis(), horizon)[name])
