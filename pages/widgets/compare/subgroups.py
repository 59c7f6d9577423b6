"""Results within the groups of any column."""

import streamlit as st

from biopsybench.figures.tables import count_headings, counts_table
from biopsybench.prose import quoted, uncapital
from biopsybench.tables.export import to_csv
from biopsybench.tables.schema import Role
from pages.widgets.compare.cases import clickable_counts, list_cases
from pages.widgets.compare.categories import show_by_group
from pages.widgets.compare.view import View
from pages.widgets.downloads import download
from pages.widgets.text import plain

ROLES: tuple[Role, ...] = ("site", "input", "date", "assessment", "ignored")


def show_subgroups(view: View) -> None:
    dataset, comparison = view.result.dataset, view.comparison
    columns = {column.name: column for role in ROLES for column in dataset.with_role(role)}
    if not columns:
        st.info("These data have no column to group by.")
        return
    column = columns[st.selectbox("Group by", columns, key=view.key("group by"))]
    groups = (dataset.cases["date"] if column.role == "date" else dataset.values(column)).rename(column.name)
    table = view.intervals(comparison.subgroups, groups, view.rule)
    show_by_group(view, table, "group", column.name)
    headings, shown = count_headings(view.words), counts_table(table, view.words, "group", "Group")
    if clicked := clickable_counts(shown, headings, view.key(f"subgroups {column.name}")):
        row, cell = table.iloc[clicked[0]], clicked[1]
        found = comparison.cases(view.rule, row["model"], cell, groups=groups, group=row["group"])
        list_cases(view, found, f"{headings[cell]} by {row['model']}, {column.name} {row['group']}", "subgroup-cases")
    noted = table[table["note"] != ""].groupby("note", sort=False)["group"].unique()
    notes = [plain(f"In {quoted(groups)}: {uncapital(note)}") for note, groups in noted.items()]
    st.caption(" ".join(["Thresholds are those of the whole study. Among many groups, some differ by chance.", *notes]))
    download(
        "These groups (CSV)",
        "subgroups.csv",
        lambda: to_csv(comparison.subgroups(groups, view.rule)),
        item_id=view.study_id,
    )
