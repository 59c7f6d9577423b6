"""The record of who uploaded, shared, exported and deleted what."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.store.audit import Event

if TYPE_CHECKING:
    import pandas as pd


def events_table(events: list[Event]) -> "pd.DataFrame":
    import pandas as pd

    rows = [(each.at, each.person, each.action, f"{each.kind} {each.name}".strip(), each.detail) for each in events]
    table = pd.DataFrame(rows, columns=["When", "Who", "Did", "What", "Detail"])
    return table.assign(When=pd.to_datetime(table["When"], utc=True), Item=[each.item_id or "" for each in events])


def show_events(events: list[Event], columns: list[str]) -> None:
    when = st.column_config.DatetimeColumn(format="D MMM YYYY, HH:mm", timezone=st.context.timezone)
    st.dataframe(events_table(events), hide_index=True, column_order=columns, column_config={"When": when})
