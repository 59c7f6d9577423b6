"""The whole view of one patient. It needs no store, so it serves the public demonstration too."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.patient import unlike_training
from biopsybench.prognosis.years import years_text
from biopsybench.prose import listing
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset
from pages.widgets.patient import reasons
from pages.widgets.patient.answer import show_risk, show_side_by_side
from pages.widgets.patient.form import enter_findings
from pages.widgets.text import plain

MOST_INPUTS = 100
MOST_REASONS = 4


def show_patient(
    models: Sequence[FrozenModel],
    dataset: Dataset | None,
    key: str = "patient",
    brief: bool = False,
    study: StudyResult | None = None,
) -> None:
    """The first model is the main one. Give the training dataset only to someone who may see its cases.

    A prognosis model's `study` adds how such estimates turned out.
    """
    main, card = models[0], models[0].card
    profiles = list({each.name: each for model in models for each in model.card.profiles}.values())
    if len(profiles) > MOST_INPUTS:
        st.info(f"A form takes up to {MOST_INPUTS} inputs, and this has {len(profiles):,}. Freeze it and score a file.")
        return
    entries = f"{key} {card.data_hash[:12]}"
    case = enter_findings(profiles, card.words, entries)
    unknown = [each.name for each in card.profiles if case[each.name].isna().all()]
    if len(unknown) == len(card.profiles):
        st.info("Enter at least one finding to see her risk.")
        return
    if not all(np.isfinite(model.scores(case)[0]) for model in models):
        st.error("No risk can be worked out from these findings. Check them for an extreme number.")
        return
    if unlike := unlike_training(main, case):
        more = f" And {len(unlike) - MOST_REASONS} more." * (len(unlike) > MOST_REASONS)
        lead = "**She is unlike the training cases, so trust this risk less.**"
        st.warning(f"{lead} {plain(' '.join(unlike[:MOST_REASONS]) + more)}", icon=":material/warning:")
    if unknown:
        st.info(plain(f"Not known: {listing(unknown)}. The model does without, so this risk is less her own."))
    sections = {
        "What drove it": partial(reasons.show_drivers, key=key),
        "If one finding changed": partial(reasons.show_what_if, key=key),
    }
    if card.outcome_kind == "binary":
        show_risk(card, float(main.scores(case)[0]), key)
        show_side_by_side(models, case, entries)
        sections["Where she falls"] = partial(reasons.show_among_cases, key=key)
    else:
        from pages.widgets.prognosis.patient import show_prognosis_patient

        by_label = {model.card.label: model for model in models}
        show_prognosis_patient(by_label, case, card.words, study.prognosis() if study else None)
        if not main.horizon:
            return
        if not brief:
            st.subheader(f"Behind her risk of the event within {years_text(main.horizon)}", anchor=False)
    if brief:
        return
    sections["Similar cases"] = partial(reasons.show_similar, dataset=dataset)
    tabs = st.tabs(list(sections), key=f"{key} {card.outcome_kind} section", on_change="rerun")
    for tab, section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                section(main, case)
