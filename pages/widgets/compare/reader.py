"""Each model against the reader, on the same cases."""

import streamlit as st

from biopsybench.figures.tables import against_reader_table, reclassification_headings, reclassification_table
from biopsybench.figures.usefulness import outcomes_figure
from pages.widgets.charts import show
from pages.widgets.compare.cases import clickable_counts, list_cases
from pages.widgets.compare.choices import chosen_margin, margin_control
from pages.widgets.compare.view import View
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_against_reader(view: View) -> None:
    comparison, words = view.comparison, view.words
    figure = outcomes_figure(view.intervals(comparison.decisions, view.rule), words)
    show(figure, "spared-and-missed", about="What each would spare and miss")
    paired = view.intervals(comparison.against_reader, view.rule, chosen_margin())
    st.markdown("\n\n".join(map(plain, paired["sentence"][paired["model"] == comparison.main])))
    margin_control()
    show_table(against_reader_table(paired, words), f"Each model against the {words.reader}")

    st.subheader("Whose decision would change?", anchor=False)
    model = st.selectbox("Model", comparison.models, key=view.key("reclassified"))
    table, headings = view.intervals(comparison.reclassification, view.rule, model), reclassification_headings(words)
    if clicked := clickable_counts(reclassification_table(table, words), headings, view.key("reclassification")):
        row, name = table.iloc[clicked[0]], clicked[1]
        cell = [["tn", "fp"], ["fn", "tp"]][int(row["truth"])][name in ("both", "model_only")]
        found = comparison.cases(view.rule, model, cell, reader_flagged=name in ("both", "reader_only"))
        list_cases(view, found, f"{headings[name]}, {row['outcome']}", "reclassified-cases")
