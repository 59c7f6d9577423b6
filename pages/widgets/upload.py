"""Taking a table from the user, and agreeing with her what it means. Nothing here stores any of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.tables import limits
from pages.widgets.text import plain

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

    from biopsybench.tables.choices import Choices
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.table import Table

_FORMATS = (
    "CSV, TSV, Excel, OpenDocument, ARFF, Parquet or a UCI .data file, with a row for each case. "
    f"Up to {limits.MAX_BYTES // limits.MB} MB, {limits.MAX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns."
)


@dataclass
class _Upload:
    source: object
    tables: "dict[str | None, Table | str]" = field(default_factory=dict)
    """Each sheet that was read, or the reason that it was refused."""


def _widget_key(key: str, part: str) -> str:
    return f"{key} {part} {st.session_state.get(f'{key} round', 0)}"


def has_upload(key: str) -> bool:
    return any(st.session_state.get(_widget_key(key, part)) for part in ("file", "cells"))


def clear_upload(key: str) -> None:
    """Empty the widgets, which makes the server forget the file."""
    st.session_state[f"{key} round"] = st.session_state.get(f"{key} round", 0) + 1
    st.session_state.pop(f"{key} upload", None)
    st.session_state.pop(f"{key} review", None)


def upload_table(key: str, label: str = "Upload a table") -> "Table | None":
    """Offer a file, pasted cells and a choice of sheet. A refusal is shown here, and gives None."""
    file = st.file_uploader(label, key=_widget_key(key, "file"))
    pasted = ""
    if file is None:
        st.caption(_FORMATS)
        with st.expander("Or paste cells from a spreadsheet"):
            pasted = st.text_area("Cells, with their header", key=_widget_key(key, "cells"), height=140)
            st.button("Read the cells", key=f"{key} read")
    if file is None and not pasted:
        st.session_state.pop(f"{key} upload", None)
        st.session_state.pop(f"{key} review", None)
        return None

    source = file.file_id if file else pasted
    if getattr(st.session_state.get(f"{key} upload"), "source", None) != source:
        st.session_state[f"{key} upload"] = _Upload(source)
    tables = st.session_state[f"{key} upload"].tables
    # A place that came and went would move the controls below it, which then lose the keyboard's focus.
    bar = st.empty()

    def read(sheet: str | None) -> "Table | str":
        if sheet not in tables:
            content, name = (file.getvalue(), file.name) if file else (pasted.encode(), "Pasted cells")
            tables[sheet] = _read(content, name, sheet, bar)
        return tables[sheet]

    table = read(None)
    if file and not isinstance(table, str) and len(table.sheets) > 1:
        from biopsybench.tables.table import ALL_SHEETS

        names = {name: name for name in table.sheets} | {ALL_SHEETS: "All sheets with the same columns, joined"}
        sheet = st.selectbox(
            "Sheet", names, table.sheets.index(table.sheet), format_func=names.__getitem__, key=f"{key} sheet {source}"
        )
        table = table if sheet == table.sheet else read(sheet)
    if isinstance(table, str):
        st.error(plain(table), icon=":material/error:")
        return None
    return table


def _read(content: bytes, name: str, sheet: str | None, bar: "DeltaGenerator") -> "Table | str":
    bar.progress(0.0, "Reading the file…")
    try:
        from biopsybench.tables.reading import read_table

        table = read_table(
            content, name, sheet=sheet, on_progress=lambda done: bar.progress(done / 2, "Reading the file…")
        )
        table.scans(on_progress=lambda done: bar.progress(0.5 + done / 2, "Checking the columns…"))
    except InputError as error:
        return str(error)
    finally:
        bar.empty()
    return table


def confirm_dataset(
    table: "Table", key: str, fixed: "Choices | None" = None, start: "Choices | None" = None, trains: bool = True
) -> "Dataset | None":
    """Ask any open questions and show the proposed roles to change. Return None while something is unsettled.

    `fixed` is what the page itself has decided. `start` replaces the answers remembered for these columns.
    """
    from biopsybench.tables.choices import Choices
    from pages.widgets.upload_review import Review

    review = st.session_state.get(f"{key} review")
    if review is None or review.table is not table:
        review = st.session_state[f"{key} review"] = Review(table, key, start)
    return review.show(fixed or Choices(), trains)


def finish_upload(key: str, stored_id: str) -> None:
    """Remember her answers for as long as what she stored exists, and forget the file."""
    if review := st.session_state.get(f"{key} review"):
        review.remember(stored_id)
    clear_upload(key)
