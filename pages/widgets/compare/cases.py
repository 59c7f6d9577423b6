"""From any count to the cases behind it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from biopsybench.figures.tables import count_headings
from biopsybench.prose import counted
from biopsybench.tables.export import to_csv
from pages.widgets.compare.view import View
from pages.widgets.downloads import download
from pages.widgets.text import plain

LISTED = 2_000
_HEADINGS = {"flagged_by": "flagged by", "right": "who was right"}


def show_cases(view: View) -> None:
    comparison, headings = view.comparison, count_headings(view.words)
    left, right = st.columns(2)
    model = left.selectbox("Model", comparison.names, key=view.key("cases of"))
    cell = right.selectbox("Cases", headings, index=1, format_func=headings.__getitem__, key="cases cell")
    list_cases(view, comparison.cases(view.rule, model, cell), f"{headings[cell]} by {model}", "cases")

    if others := [name for name in comparison.names if name != model]:
        st.subheader("Where do two of them disagree?", anchor=False)
        other = st.selectbox(f"{plain(model)} against", others, len(others) - 1, key=view.key("disagree with"))
        found = comparison.disagreements(model, other, view.rule)
        found = found.rename(columns={"score_a": f"score of {model}", "score_b": f"score of {other}"})
        # Her score is the assessment, which has a column already.
        found = found.drop(columns=f"score of {comparison.reader}", errors="ignore")
        list_cases(view, found, f"Flagged by only one of {model} and {other}", "disagreements")


def clickable_counts(shown: pd.DataFrame, headings: Mapping[str, str], key: str) -> tuple[int, str] | None:
    """Draw a table, and return the row and the name of the count that she clicked."""
    event: Any = st.dataframe(
        shown,
        hide_index=True,
        height="content" if len(shown) < 30 else "auto",
        on_select="rerun",
        selection_mode="single-cell",
        key=key,
        alt="Counts, with sensitivity and specificity",
    )
    st.caption("Select a count to list its cases.")
    names = {title: name for name, title in headings.items()}
    return next(
        ((row, names[title]) for row, title in event.selection.cells if title in names and row < len(shown)), None
    )


def list_cases(view: View, found: pd.DataFrame, title: str, name: str) -> None:
    dataset, words = view.result.dataset, view.words
    count = found["lesion"].nunique()
    st.markdown(f"**{plain(title)}:** {plain(counted(count, words.unit, words.units))}")
    if found.empty:
        return
    if view.comparison.repeats > 1:
        st.caption("A case is listed if it is there in any repeat. Its share says in how many.")
    unneeded = ["lesion", *(["share"] if view.comparison.repeats == 1 else [])]
    described = [column for column in dataset.schema.columns if column.role not in ("outcome", "assessment", "image")]

    def with_findings(cases: pd.DataFrame) -> pd.DataFrame:
        cells = {column.name: dataset.cells.loc[cases.index, column.name] for column in described}
        table = cases.drop(columns=unneeded, errors="ignore")
        table = table.merge(pd.DataFrame(cells), left_index=True, right_index=True, suffixes=("", " (file)"))
        return table.reset_index(names="row" if "row" not in table else "row in the file")

    st.dataframe(with_findings(found.head(LISTED)), hide_index=True, column_config=_HEADINGS, alt=title)
    if len(found) > LISTED:
        st.caption(f"The first {LISTED:,} rows are shown. The download holds them all.")
    download(
        "Download these cases", f"{name}.csv", lambda: to_csv(with_findings(found)), key=name, item_id=view.study_id
    )
