"""Freeze and validate: a model that can no longer change, on cases from elsewhere."""

import streamlit as st

from biopsybench.store.frozen_models import KIND
from pages.widgets.frozen.adding import freeze_from_study, upload_model
from pages.widgets.frozen.card import show_card
from pages.widgets.frozen.new_cases import score_file, validate_on_cases
from pages.widgets.frozen.picking import choose_step, pick_model
from pages.widgets.frozen.results import show_results
from pages.widgets.session import workspace

ADDING = {"Freeze a model": freeze_from_study, "Upload a model": upload_model}
USING = {"Validate": validate_on_cases, "Results and log": show_results, "Score a file": score_file}

st.title("Does the model hold up on other cases?")
records = workspace().records(KIND)
if not records:
    st.write(
        "Freeze a model, so that it can no longer change. Then validate it on another site's cases, or score a file."
    )
step = choose_step([*USING, *ADDING] if records else list(ADDING))
if step in ADDING:
    ADDING[step]()
else:
    record, model = pick_model(records)
    show_card(record, model)
    USING[step](record, model)
