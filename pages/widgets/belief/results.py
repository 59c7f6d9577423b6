"""The paper's analyses of a series."""

import pandas as pd
import streamlit as st

from biopsybench.belief.series import DISTANCES, FOLDS, PUBLISHED, SHAPES, Series
from biopsybench.figures.belief_distances import distance_figure
from biopsybench.prose import INTERVAL, chance
from biopsybench.tables.export import to_csv
from pages.widgets import charts
from pages.widgets.belief.answer import teaching_note
from pages.widgets.downloads import download
from pages.widgets.tables import show_table
from pages.widgets.text import plain

MOST_LISTED = 1000
_GROUPS = {"category": "Reported category", "biopsy": "Biopsy"}


def show_results(series: Series) -> None:
    said = series.sentences() or [f"None of these {len(series.cases):,} cases has both a belief and a biopsy result."]
    st.subheader(plain(said[0]), anchor=False)
    st.markdown(plain(" ".join(said[1:])))
    teaching_note(series.network)
    if series.relearned:
        st.caption(
            f"The network was learned from these very cases. So each is read by a copy that was learned again "
            f"without it, in {FOLDS} folds."
        )
    elif not series.network.teaching:
        st.caption("These figures hold only if the network was not learned from, or adjusted to, these cases.")

    st.subheader("In which band does each case fall?", anchor=False)
    for group in _recorded(series.cases):
        _counts(series.bands_by(group), f"Bands by {_GROUPS[group].lower()}")
    if series.network.scale == "fnac":
        with st.expander("Published: the paper's 40 cases, read with its own matrices"):
            _counts(PUBLISHED, "Bands in Hamilton and others (1994)")
    _shapes(series)
    _distances(series)
    _roc(series)
    _cases(series)


def _recorded(cases: pd.DataFrame) -> list[str]:
    return [group for group in _GROUPS if cases[group].notna().any()] or ["biopsy"]


def _counts(counts: pd.DataFrame, about: str) -> None:
    show_table(counts.map("{:,}".format).reset_index(allow_duplicates=True), about)


@st.fragment
def _shapes(series: Series) -> None:
    st.subheader("How often does the evidence conflict?", anchor=False)
    complete = len(series.complete)
    st.caption(
        f"Each table counts the cases whose curve has that many crossings of 50%, peaks or troughs. "
        f"Only those with every clue answered can be compared: here, {complete:,}."
    )
    if not complete:
        return
    group, *others = _recorded(series.complete)
    if others:
        group = st.segmented_control("Group by", _GROUPS, default=group, required=True, format_func=_GROUPS.__getitem__)
    with st.container(horizontal=True, gap="medium"):
        for score, title in SHAPES.items():
            with st.container(width=285, gap=None):
                st.markdown(f"**{title}**")
                _counts(series.score_counts(score, group), title)


def _distances(series: Series) -> None:
    st.subheader("How far are the cases from the benign code?", anchor=False)
    if series.results["hamming"].isna().all():
        st.caption("A distance needs an answer to every clue that has a benign code, and no case has them all.")
        return
    for column, (distance, title) in zip(st.columns(2), DISTANCES.items(), strict=True):
        with column:
            charts.show(distance_figure(series, distance), distance, about=f"Cases by {title} and biopsy result")


def _roc(series: Series) -> None:
    st.subheader("How well does the belief rank the cases?", anchor=False)
    if series.biopsied["biopsy"].nunique() < 2:
        st.caption("An ROC curve needs both benign and malignant biopsy results.")
        return
    from biopsybench.figures.roc import roc_figure

    with st.spinner("Resampling"):
        comparison, auc = series.comparison, series.estimate("auc")
        points = comparison.reader_points() if comparison.reader else None
        figure = roc_figure(
            comparison.roc(assessed=False), comparison.words, points, comparison.roc_band(assessed=False)
        )
    st.markdown(f"The area under the curve is **{auc.text(interval=INTERVAL)}**, on {auc.n:,} cases. {auc.note}")
    if points is not None:
        st.caption("The diamonds are the reported categories, on the cases that have one.")
    charts.show(figure, "series-roc", about="ROC curve of the belief against the biopsy")


def _cases(series: Series) -> None:
    st.subheader("The cases", anchor=False)
    listed = series.results.head(MOST_LISTED)
    listed = listed.assign(malignant=listed["malignant"].map(chance, na_action="ignore")).dropna(axis=1, how="all")
    titles = {name: name.replace("_", " ").capitalize() for name in listed} | SHAPES | DISTANCES
    st.dataframe(listed.rename(columns=titles), hide_index=listed.index.name is None, placeholder="")
    if len(series.cases) > MOST_LISTED:
        st.caption(f"These are the first {MOST_LISTED:,}. The download has all {len(series.cases):,}.")
    download("Every case's result", "series.csv", lambda: to_csv(series.export()))
