"""Sensitivity and specificity in each of the reader's categories."""

import pandas as pd
import streamlit as st

from biopsybench.evaluation.labels import READINGS
from biopsybench.evaluation.phrases import Headings
from biopsybench.figures.categories import category_rates_figure, grouped_figure
from biopsybench.figures.tables import (
    against_reader_table,
    audit_table,
    category_rates_table,
    category_summary_table,
    count_headings,
    counts_table,
)
from biopsybench.prose import COUNT, uncapital
from pages.widgets.answer_card import show_figures
from pages.widgets.charts import show
from pages.widgets.compare.cases import clickable_counts, list_cases
from pages.widgets.compare.choices import chosen_margin, margin_control
from pages.widgets.compare.view import View
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_categories(view: View) -> None:
    _show_summary(view)
    st.subheader("How does every model do, by category?", anchor=False)
    _show_reading(view)
    _show_rates(view)


def _show_summary(view: View) -> None:
    comparison = view.comparison
    birads = view.intervals(comparison.birads, view.rule, ())
    if not (table := category_summary_table(birads, comparison.main, comparison.assessment, view.words)).empty:
        st.subheader(f"What would {plain(comparison.main)} spare and miss in each category?", anchor=False)
        show_table(table, "Spared and missed in each category")


def _show_reading(view: View) -> None:
    comparison, words = view.comparison, view.words
    reading = st.segmented_control(
        "Reading",
        READINGS,
        default="within",
        required=True,
        format_func=lambda name: READINGS[name][0],
        key="reading",
        persist_state="session",
    )
    st.caption(READINGS[reading][1])
    downgrade = _second_look(view) if reading == "second_look" else ()
    table = view.intervals(comparison.birads, view.rule, downgrade)
    if reading == "second_look":
        # It is a rule for every category at once, and is read beside her own cut-off.
        usual = (table["reading"] == "cutoff") & (table["category"] == comparison.assessment.cutoff)
        table = table[(table["reading"] == reading) | usual].assign(shown="all")
    else:
        table = table[table["reading"] == reading].sort_values("category", kind="stable")
        table = table.assign(shown=table["category"] + ("" if reading == "within" else " and above"))
    show_by_group(view, table, "shown", "Category")
    headings = count_headings(words)
    if clicked := clickable_counts(counts_table(table, words, "shown", "Category"), headings, view.key(reading)):
        row, cell = table.iloc[clicked[0]], clicked[1]
        chosen = {"category": row["category"], "reading": row["reading"], "downgrade": downgrade}
        found = comparison.cases(view.rule, row["model"], cell, **chosen)
        list_cases(view, found, f"{headings[cell]} by {row['model']} (category: {row['shown']})", "category-cases")


def _show_rates(view: View) -> None:
    comparison, words = view.comparison, view.words
    st.subheader(f"How often was each category {plain(words.positive)}?", anchor=False)
    rates = comparison.category_rates()
    show(category_rates_figure(rates, words), "category-rates", about="The observed rate in each category")
    show_table(category_rates_table(rates, words), "The observed rate in each category")
    st.caption(plain(comparison.category_note()))
    if comparison.schema.scale == "fnac":
        st.subheader("Cytology audit", anchor=False)
        show_table(audit_table(comparison.cytology_audit()), "Cytology audit")


def show_by_group(view: View, table: pd.DataFrame, group: str, heading: str) -> None:
    headings = count_headings(view.words)
    titles = {"sensitivity": headings["tp"], "specificity": headings["tn"]}
    for column, (measure, title) in zip(st.columns(2), titles.items(), strict=True):
        with column:
            figure = grouped_figure(table, group, measure, (heading, f"{title} ({measure})"))
            show(figure, f"{measure}-by-group", about=f"{title}, by {heading}")


def _second_look(view: View) -> tuple[str, ...]:
    comparison = view.comparison
    downgrade = tuple(
        st.pills(
            "Categories that the model may downgrade",
            comparison.downgradable,
            selection_mode="multi",
            default=comparison.default_downgrade,
            key=view.key("downgrade"),
            persist_state="session",
        )
    )
    if downgrade and comparison.models:
        changes = view.intervals(comparison.second_look_counts, view.rule, downgrade)
        paired = view.intervals(comparison.second_look, view.rule, downgrade, chosen_margin())
        with st.container(border=True):
            headings = (f"More {uncapital(heading)}" for heading in Headings.of(view.words))
            show_figures({heading: (change, COUNT) for heading, change in zip(headings, changes, strict=False)})
            st.markdown(" ".join(map(plain, paired["sentence"][paired["model"] == comparison.main])))
        margin_control()
        show_table(against_reader_table(paired, view.words, "With a second look"), "A second look against her alone")
    return downgrade
