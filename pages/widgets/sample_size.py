"""Riley's criteria as a calculator, which starts from a dataset where there is one."""

from math import ceil

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from biopsybench.errors import InputError
from biopsybench.evaluation import sample_size as riley
from biopsybench.reports.cases import lesion_outcomes
from biopsybench.tables.schema import Words
from pages.widgets.pickers import PickedDataset
from pages.widgets.session import workspace
from pages.widgets.tables import show_table
from pages.widgets.text import plain

CRITERIA = (
    f"Little overfitting: its effects need shrinking by no more than {1 - riley.SHRINKAGE:.0%}",
    f"Little optimism: its apparent fit (Nagelkerke's R²) is within {riley.OPTIMISM:g} of the true one",
    f"The overall risk is known to within {100 * riley.MARGIN:g} points",
)
CAUTIOUS, AUC, R2 = "Not known", "An AUC", "An R²"


@st.fragment
def show_sample_size(picked: PickedDataset | None) -> None:
    answer, key = st.container(border=True), f"plan {picked.info.id if picked else ''}"
    dataset = picked.dataset if picked else None
    words = dataset.schema.words if dataset else Words()
    first, second = st.columns(2)
    parameters = first.number_input(
        "Parameters that the model may use",
        1,
        100_000,
        max(dataset.parameters, 1) if dataset else 10,
        help="One for each candidate input that is a number or a grade, and one for each category but the first.",
        key=f"{key} parameters",
        persist_state="session",
    )
    try:
        if dataset and dataset.outcome_kind == "censored":
            sizes, r2, share = _censored(dataset.target, parameters, second, key)
        else:
            sizes, r2, share = _binary(picked, parameters, second, key)
    except InputError as error:
        answer.error(plain(error))
        return
    needed = max(sizes)
    with answer:
        events = f"{ceil(needed * share):,} {words.positive_plural}"
        st.subheader(plain(f"At least {needed:,} {words.units}, with about {events} among them."), anchor=False)
        if dataset:
            have = len(lesion_outcomes(dataset))
            verdict = "which is enough for a regression" if have >= needed else f"so they need {needed - have:,} more"
            st.markdown(f"These data have {have:,}, {verdict}.")
        cells = {"Criterion": CRITERIA, "Cases needed": [f"{size:,}" for size in sizes]}
        show_table(pd.DataFrame(cells), "Riley's three criteria")
        st.caption(
            f"By Riley and others (BMJ 2020), with a Cox–Snell R² of {r2:.3f}. This is the least for building a "
            "regression. Flexible models need more, and so does placing a threshold for a high sensitivity."
        )


def _binary(
    picked: PickedDataset | None, parameters: int, column: DeltaGenerator, key: str
) -> tuple[riley.Sizes, float, float]:
    known = float(lesion_outcomes(picked.dataset).mean()) if picked else 0.3
    start = min(max(round(100 * known, 1), 0.1), 99.9)
    label = "Of 100 cases, how many have the outcome?"
    share = column.number_input(label, 0.1, 99.9, start, 1.0, "%g", key=f"{key} share", persist_state="session") / 100
    r2 = _strength(riley.highest_r2(share), key, share, _held_out_auc(picked) if picked else None)
    return riley.binary_sizes(r2, parameters, share), r2, share


def _censored(
    target: np.ndarray, parameters: int, column: DeltaGenerator, key: str
) -> tuple[riley.Sizes, float, float]:
    years, events = target["time"], target["event"]
    asked = {
        "Events in 100 patient-years": 100 * events.sum() / years.sum(),
        "Mean follow-up, in years": years.mean(),
        "Years ahead to predict": 5.0,
    }
    per_100, follow_up, horizon = (
        place.number_input(
            label,
            0.01,
            None,
            max(round(float(start), 2), 0.01),
            0.5,
            "%g",
            key=f"{key} {label}",
            persist_state="session",
        )
        for place, (label, start) in zip([column, *st.columns(2)], asked.items(), strict=True)
    )
    r2 = _strength(riley.highest_censored_r2(per_100 / 100, follow_up), key)
    return riley.censored_sizes(r2, parameters, per_100 / 100, follow_up, horizon), r2, per_100 / 100 * follow_up


def _strength(highest: float, key: str, prevalence: float | None = None, auc: tuple[float, str] | None = None) -> float:
    """Ask how good the model will be, and return that as a Cox–Snell R²."""
    left, right = st.columns(2)
    known = left.segmented_control(
        "How good will the model be?",
        [CAUTIOUS, AUC, R2] if prevalence else [CAUTIOUS, R2],
        default=AUC if auc else CAUTIOUS,
        required=True,
        key=f"{key} strength",
        persist_state="session",
    )
    if known == AUC and prevalence:
        start, source = auc or (0.8, "Take it from an earlier study, on cases that its model never saw.")
        expected = right.number_input(
            "AUC", 0.51, 0.999, start, 0.01, "%.3f", key=f"{key} auc", persist_state="session"
        )
        right.caption(plain(source))
        return riley.r2_from_auc(expected, prevalence)
    if known == R2:
        start = max(round(riley.cautious_r2(highest), 3), 0.001)
        return right.number_input(
            "Cox–Snell R²", 0.001, 0.999, start, 0.01, "%.3f", key=f"{key} r2", persist_state="session"
        )
    right.caption(f"Riley's advice is then to expect {riley.CAUTIOUS_SHARE:.0%} of a perfect model's R².")
    return riley.cautious_r2(highest)


def _held_out_auc(picked: PickedDataset) -> tuple[float, str] | None:
    """Return the lower limit of the newest study's AUC, which errs towards asking for more cases."""
    finished = workspace().studies(status="finished", dataset_id=picked.info.id)
    info = next((each for each in finished if not each.study.is_learning_curve), None)
    if info is None or not (result := workspace().result(info.id)).labels:
        return None
    comparison = result.comparison()
    lower = comparison.auc(comparison.main).lower
    source = f"To be cautious, it starts at the lower limit of {comparison.main}'s AUC in “{info.name}”"
    source += ", or rather at 0.95." if lower > 0.95 else "."
    return (min(round(lower, 3), 0.95), source) if lower >= 0.51 else None
