"""What she has chosen on Compare, which the downloads and the report follow even while its control is out of sight."""

from typing import TYPE_CHECKING

import streamlit as st

from biopsybench.evaluation.rule import MARGIN

if TYPE_CHECKING:
    from biopsybench.studies.results import StudyResult

USUAL_RANGE, USUAL_TARGET = (90, 100), 95


def chosen_sensitivities() -> tuple[tuple[float, float], float]:
    """Return the partial AUC's range, and where specificity is read."""
    low, high = st.session_state.get("partial", USUAL_RANGE)
    low, high = (low, high) if low < high else USUAL_RANGE
    return (low / 100, high / 100), st.session_state.get("read at", USUAL_TARGET) / 100


def chosen_downgrade(study_id: str) -> tuple[str, ...] | None:
    chosen = st.session_state.get(f"downgrade {study_id}")
    return None if chosen is None else tuple(chosen)


def chosen_margin() -> float:
    return st.session_state.get("margin", 100 * MARGIN) / 100


def margin_control() -> None:
    st.number_input(
        "Non-inferiority margin, in percentage points",
        0.5,
        25.0,
        100 * MARGIN,
        0.5,
        "%g",
        help="How much lower a model may be and still count as no worse. State it before looking at the results.",
        key="margin",
        persist_state="session",
        width=320,
    )


def chosen_zero_positive(study_id: str) -> bool:
    return st.session_state.get(f"zero positive {study_id}", False)


def zero_positive_control(study_id: str, result: "StudyResult") -> None:
    cases = result.dataset.cases
    if result.dataset.schema.scale == "birads" and "incomplete" in cases and cases["incomplete"].any():
        st.toggle(
            "Count category 0 as positive",
            key=f"zero positive {study_id}",
            persist_state="session",
            help="Otherwise it is no opinion, and its cases are left out.",
        )
