"""How far ahead a prognosis is judged. Compare and the report share the choice."""

import streamlit as st

from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.years import years_text


def horizon_control(study_id: str, comparison: PrognosisComparison) -> int | None:
    if len(comparison.horizons) < 2:
        return comparison.usual_horizon
    return st.select_slider(
        "Look ahead",
        comparison.horizons,
        comparison.usual_horizon,
        format_func=years_text,
        help="The horizon for the groups, the AUC and the Brier score. It stops where the follow-up does.",
        key=f"horizon {study_id}",
        persist_state="session",
    )
