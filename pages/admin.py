"""Accounts, limits and the audit record, for administrators."""

from dataclasses import asdict
from typing import Any

import streamlit as st
from pydantic import ValidationError

from biopsybench.errors import InputError
from biopsybench.prose import counted
from biopsybench.store.formats import MB
from biopsybench.store.limits import Limits
from biopsybench.tables.export import to_csv
from pages.widgets import session
from pages.widgets.accounts import accounts, add_account, manage_account, manage_guests
from pages.widgets.audit import events_table, show_events
from pages.widgets.downloads import download

RECENT_EVENTS = 1000

members = accounts().listing()
store = session.site().store
st.title("Who uses this server, and what have they done?")
training = store.queue.active()
st.markdown(
    f"It has **{counted(len(members), 'account')}**, and stores {sum(store.storage_by_person().values()) / MB:,.1f} MB "
    f"on a disk with {store.database.free_bytes() / MB / 1000:,.1f} GB free. "
    + (
        f"Training is under way for {counted(len({job.owner_id for job in training}), 'person', 'people')}, and a "
        "restart would only pause it."
        if training
        else "Nothing is training."
    )
)
people, record, limits = st.tabs(["People", "Audit record", "Limits"], key="administration", on_change="rerun")

if people.open:
    with people:
        if members:
            columns: dict[str, Any] = {
                **{"name": "Name", "role": "Role", "signs_in": "Signs in", "status": "Status"},
                "stored_mb": st.column_config.NumberColumn("Stored (MB)", format="%.1f"),
                "added": st.column_config.DatetimeColumn("Added", format="D MMM YYYY"),
            }
            st.dataframe([asdict(each) for each in members], hide_index=True, column_config=columns)
        else:
            st.info("There are no accounts yet. Add one for each colleague who is to keep and share work here.")
        adding, managing = st.columns(2)
        with adding:
            add_account()
        with managing:
            manage_account()
        manage_guests()

if record.open:
    with record:
        events = store.audit(RECENT_EVENTS)
        st.caption(
            f"Who uploaded, shared, exported and deleted what, newest first. Up to {RECENT_EVENTS:,} are shown, "
            "and the download has them all. It names datasets, studies and files, and holds none of their contents."
        )
        show_events(events, columns=["When", "Who", "Did", "What", "Detail"])

        def whole_record() -> bytes:
            accounts()  # She may have lost the right since the page was drawn.
            return to_csv(events_table(store.audit(None)))

        download("Download the whole record", "audit-record.csv", whole_record)

if limits.open:
    with limits, st.form("limits", width=520):
        st.caption("Work past a limit is refused, or fails alone and says why. A change needs no restart.")
        current = store.limits()
        chosen = {name: st.number_input(str(Limits.model_fields[name].title), value=value) for name, value in current}
        if st.form_submit_button("Save the limits", type="primary"):
            try:
                accounts().set_limits(Limits.model_validate(chosen))
            except ValidationError as error:
                problem = error.errors()[0]
                raise InputError(f"{Limits.model_fields[str(problem['loc'][0])].title}: {problem['msg']}.") from None
            st.success("Saved.")
