"""Giving a frozen model new cases: to validate it, or only to score them."""

import secrets

import streamlit as st

from biopsybench.frozen.mapping import NewCases, read_inputs
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.scoring import score_table
from biopsybench.frozen.validation import check_suits, prepare
from biopsybench.prose import counted
from biopsybench.store.frozen_models import run_validation, source_datasets
from biopsybench.store.records import Record
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.export import to_csv
from pages.widgets.downloads import download
from pages.widgets.findings import show_findings
from pages.widgets.frozen.mapping import match_inputs
from pages.widgets.frozen.picking import go_to
from pages.widgets.frozen.results import show_overlap
from pages.widgets.pickers import distinct_names
from pages.widgets.session import workspace
from pages.widgets.state import held, let_go
from pages.widgets.upload import confirm_dataset, finish_upload, has_upload, upload_table

ROWS_SHOWN = 1000
_MADE_FROM_CASES = ("cases", "levels", "prepared", "scores")


def validate_on_cases(record: Record, model: FrozenModel) -> None:
    card, (dataset_id, dataset) = model.card, _choose_cases(model)
    if dataset is None:
        let_go(*_MADE_FROM_CASES)
        return
    check_suits(card, dataset)
    cases = held("cases", (dataset.hash, dataset.schema.name), lambda: NewCases.of(dataset))
    if (given := match_inputs(card, cases, f"{model.identity[:12]} {dataset.hash[:12]}")) is None:
        return
    earlier = source_datasets(workspace(), card)
    asked = (model.identity, dataset.hash, dataset.schema.name, given, list(earlier))
    prepared = held("prepared", asked, lambda: prepare(card, dataset, given, earlier.values()))
    show_findings(prepared.findings)
    show_overlap(prepared.overlap)
    st.caption("This will be logged with your name and its result. Everyone who can open the model sees the log.")
    if st.button(f"Validate on {counted(len(prepared.inputs), 'row')}", type="primary"):
        with st.spinner("Validating"):
            stored = dataset_id or workspace().add_dataset(dataset)
            run_validation(workspace(), record, model, prepared, stored)
        finish_upload("validation", stored)
        let_go(*_MADE_FROM_CASES)
        go_to("Results and log", record)


def _choose_cases(model: FrozenModel) -> tuple[str | None, Dataset | None]:
    learned = [each.hash for each in model.card.sources]
    stored = [
        each
        for each in workspace().datasets()
        if each.outcome_kind == model.card.outcome_kind and each.hash not in learned
    ]
    if stored and not has_upload("validation"):
        names = distinct_names(stored)
        label, placeholder = "Validate on a dataset that is already here", "Choose one, or upload a file below"
        if chosen := st.selectbox(label, names, None, format_func=names.__getitem__, placeholder=placeholder):
            return chosen, workspace().dataset(chosen)
    table = upload_table("validation", "Another site's file, with the outcome")
    return None, None if table is None else confirm_dataset(table, "validation", trains=False)


def score_file(record: Record, model: FrozenModel) -> None:
    if (table := upload_table("unscored", "A file of new cases. It needs no outcome, and is not stored.")) is None:
        let_go(*_MADE_FROM_CASES)
        return
    cases, upload = held("cases", table, lambda: (NewCases(table), secrets.token_hex(4)))
    key = f"{model.identity[:12]} {upload}"
    if (given := match_inputs(model.card, cases, key)) is None:
        return
    inputs, findings = held("prepared", (key, given), lambda: read_inputs(model.card, cases, given))
    scores = held("scores", (key, given), lambda: score_table(model, inputs, table.lines))
    flagged = f", and flagged {scores['flagged'].sum():,}" if "flagged" in scores else ""
    st.subheader(f"The model scored {counted(len(inputs), 'row')}{flagged}.", anchor=False)
    download("Scores (CSV)", "scores.csv", lambda: to_csv(scores), item_id=record.id, type="primary")
    show_findings([*table.findings, *findings])
    st.dataframe(scores[:ROWS_SHOWN], hide_index=True, placeholder="")
    first = f"These are the first {ROWS_SHOWN:,} rows. " * (len(scores) > ROWS_SHOWN)
    st.caption(f"{first}The last two columns count a row's inputs that are missing, or beyond those of training.")
