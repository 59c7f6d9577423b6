"""What a frozen model is, and taking it away."""

import re

import pandas as pd
import streamlit as st

from biopsybench.frozen.files import write_model
from biopsybench.frozen.model import HOLDS_CASES, FrozenModel
from biopsybench.store.records import Record
from pages.widgets.deleting import delete_control
from pages.widgets.downloads import download
from pages.widgets.sharing import share_control
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def describe_model(model: FrozenModel) -> None:
    st.write(plain(" ".join(model.card.describe())))
    if model.holds_cases:
        st.warning(HOLDS_CASES, icon=":material/shield_person:")


def show_card(record: Record, model: FrozenModel) -> None:
    card = model.card
    with st.container(border=True):
        describe_model(model)
        with st.container(horizontal=True, vertical_alignment="center"):
            filename = f"{re.sub('[^A-Za-z0-9]+', '-', card.label)[:60]}-version-{card.version}.model.json"
            download("Model file", filename, lambda: write_model(model), item_id=record.id)
            share_control(record)
            delete_control(record)
            label, icon = "Use it for one patient", ":material/arrow_forward:"
            st.page_link("pages/patient.py", label=label, icon=icon, query_params={"model": record.id})
        with st.expander("Details"):
            facts = {
                "Inputs": ", ".join(each.name for each in card.profiles),
                "Settings": ", ".join(f"{name} {value}" for name, value in card.settings.items()) or "none",
                "Seed": card.seed,
                "Data hash": card.data_hash,
                "Frozen with": ", ".join(f"{name} {version}" for name, version in card.software.items()),
                "Holds training cases": "yes" if model.holds_cases else "no, only summaries of them",
            }
            show_table(pd.DataFrame(facts.items(), columns=["Frozen", "As"]), "Details of the model")
