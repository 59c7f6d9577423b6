"""What a stored dataset holds: findings, distributions, columns and cases."""

import pandas as pd
import streamlit as st

from biopsybench.figures.distributions import distribution_figure
from biopsybench.prose import counted, listing
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.export import to_csv
from biopsybench.tables.summary import describe_columns
from pages.widgets import charts
from pages.widgets.downloads import download
from pages.widgets.text import plain

_FIGURES_AT_ONCE = 6
_CELLS_SHOWN = 50_000


@st.fragment
def show_contents(dataset: Dataset, id: str) -> None:
    names = ["Inputs by outcome", "Columns and missing values", "Cases"]
    distributions, columns, cases = st.tabs(names, key="data view", on_change="rerun")
    if distributions.open:
        with distributions:
            _distributions(dataset, id)
    if columns.open:
        with columns:
            _columns(dataset)
    if cases.open:
        with cases:
            _cases(dataset, id)


def _distributions(dataset: Dataset, id: str) -> None:
    drawn = [
        column for role in ("input", "assessment", "time") for column in dataset.schema.columns if column.role == role
    ]
    groups = [drawn[start : start + _FIGURES_AT_ONCE] for start in range(0, len(drawn), _FIGURES_AT_ONCE)] or [[]]
    shown = 0
    if len(groups) > 1:
        shown = st.selectbox(
            "Show",
            range(len(groups)),
            format_func=lambda place: listing(column.name for column in groups[place]),
            key=f"inputs shown {id}",
        )
    for place, column in enumerate(groups[shown]):
        if place % 2 == 0:
            pair = st.columns(2)
        with pair[place % 2]:
            missing = dataset.missing[column.name]
            st.markdown(
                f"**{plain(column.name)}**" + (f" :gray[· missing in {counted(missing, 'row')}]" if missing else "")
            )
            charts.show(
                distribution_figure(dataset, column), f"distribution-{place + 1}", about=f"{column.name} by outcome"
            )


def _columns(dataset: Dataset) -> None:
    bar = st.column_config.ProgressColumn(format="%d", min_value=0, max_value=len(dataset.cells))
    st.dataframe(pd.DataFrame(describe_columns(dataset)), hide_index=True, column_config={"Missing": bar})
    st.caption("A case with missing inputs is kept. Each model deals with them using its training cases alone.")


def _cases(dataset: Dataset, id: str) -> None:
    cells = dataset.cells[[column.name for column in dataset.schema.columns if column.role != "image"]]
    findings = [finding for finding in dataset.schema.findings if finding.rows]
    chosen = None
    if findings:
        chosen = st.selectbox(
            "Rows of a finding",
            range(len(findings)),
            None,
            format_func=lambda place: findings[place].message,
            placeholder="All rows",
            key=f"finding shown {id}",
        )
    rows = cells if chosen is None else cells[cells.index.isin(findings[chosen].rows)]
    shown = rows.head(max(20, _CELLS_SHOWN // cells.shape[1]))
    st.dataframe(shown)
    st.caption(f"{len(shown):,} of {len(cells):,} rows, numbered by their place among the file's data rows.")
    download("Download as CSV", "dataset.csv", lambda: to_csv(cells.reset_index(allow_duplicates=True)), item_id=id)
