"""One patient: her risk from a study's models or from a frozen one, and the reasons for it."""

import streamlit as st

from biopsybench.frozen.freezing import freezable, unjudged
from biopsybench.store.frozen_models import KIND, source_datasets
from pages.widgets.frozen.picking import pick_freezable, pick_model
from pages.widgets.patient.view import show_patient
from pages.widgets.session import workspace
from pages.widgets.state import held

st.title("What is this patient's risk?")
records, way = workspace().records(KIND), "study"
if records:
    ways = {"study": "A study's models", "frozen": "A frozen model"}
    linked = "model" in st.query_params or not workspace().count_studies(status="finished")
    way = st.segmented_control(
        "Use",
        ways,
        default="frozen" if linked else "study",
        required=True,
        format_func=ways.__getitem__,
        key="patient way",
        label_visibility="collapsed",
    )

if way == "frozen":
    _, model = pick_model(records)
    show_patient([model], source_datasets(workspace(), model.card).get(model.card.data_hash))
else:
    info, result, main = pick_freezable()
    models = held("study's models", info.id, lambda: [unjudged(result, label) for label in freezable(result)])
    ordered = sorted(models, key=lambda each: each.card.label != main)
    show_patient(ordered, result.dataset, study=result)
st.caption("What you enter here is not stored.")
