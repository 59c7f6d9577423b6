"""The two ways to get a frozen model."""

import streamlit as st

from biopsybench.frozen.files import MAX_MB, read_model
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.model import FrozenModel
from biopsybench.store.frozen_models import keep_model
from biopsybench.store.items import MAX_NAME
from pages.widgets.frozen.card import describe_model
from pages.widgets.frozen.picking import go_to, pick_freezable
from pages.widgets.session import workspace
from pages.widgets.state import held
from pages.widgets.text import plain


def freeze_from_study() -> None:
    info, result, label = pick_freezable()
    target = None
    if info.outcome_kind == "binary":
        words = result.dataset.schema.words
        target = st.number_input(
            plain(f"Share of the {words.positive_plural} to find (%)"),
            min_value=50.0,
            max_value=100.0,
            value=None,
            step=1.0,
            width=340,
            format="%g",
            placeholder=f"As many as the {words.reader}" if result.comparison().reader else "98",
            help="The target sensitivity. The threshold that reaches it on held-out scores is frozen with the model.",
        )
    sensitivity = target / 100 if target else None
    model = held("new model", (info.id, label, target), lambda: freeze(result, label, sensitivity))
    _offer(model, "Freeze", info.dataset_id)


def upload_model() -> None:
    file = st.file_uploader("A model file", max_upload_size=MAX_MB)
    st.caption("A file from this page or from `biopsybench freeze`. It holds only numbers and text, and is never run.")
    if file:
        model = held("new model", file.file_id, lambda: read_model(file.getvalue()))
        st.success("It passed its own check: it gives its made-up probe cases the scores that it gave when frozen.")
        _offer(model, "Keep this model")


def _offer(model: FrozenModel, action: str, dataset_id: str | None = None) -> None:
    with st.container(border=True):
        describe_model(model)
    name = st.text_input("Name", f"{model.card.label} from {model.card.training.name}"[:MAX_NAME], max_chars=MAX_NAME)
    if st.button(action, type="primary"):
        go_to("Validate", keep_model(workspace(), model, name, dataset_id))
