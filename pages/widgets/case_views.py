"""Why a fitted model gives one case its risk. These need no study, so they serve a frozen model too."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from biopsybench.figures.densities import densities_figure
from biopsybench.prose import chance
from pages.widgets.charts import show
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.models.cbr import CaseBasedClassifier
    from biopsybench.models.msmt import MultisurfaceClassifier
    from biopsybench.tables.schema import Words

SIMILAR_CASES = 10


def show_similar_cases(
    model: "CaseBasedClassifier",
    case: pd.DataFrame,
    words: "Words",
    rows: pd.Index | None = None,
    leave_out: np.ndarray | None = None,
) -> None:
    """List the stored cases most like a table of one case. `rows` gives the stored cases their numbers in the file."""
    with st.spinner("Looking for similar cases"):
        similar = model.similar_cases(case, SIMILAR_CASES, leave_out)
    st.write(
        plain(
            f"Of the {len(similar.positive)} most similar stored cases, {similar.positive.sum()} "
            f"{'was' if similar.positive.sum() == 1 else 'were'} {words.positive}. With every stored case "
            f"voting by its likeness, the risk is {chance(similar.risk)}."
        )
    )
    votes = {
        "Outcome": np.where(similar.positive, words.positive, words.negative),
        "Share of the vote": similar.weights,
    }
    inputs = similar.inputs.rename(columns=lambda name: f"{name} (input)" if name in votes else name)
    table = pd.DataFrame(votes, inputs.index).join(inputs)
    st.dataframe(
        table if rows is None else table.set_axis(rows[table.index].rename("Row")),
        hide_index=rows is None,
        placeholder="",
        column_config={"Share of the vote": st.column_config.NumberColumn(format="percent")},
    )


def show_case_on_densities(model: "MultisurfaceClassifier", case: pd.DataFrame, words: "Words") -> None:
    """Mark a table of one case on the densities of the plane that decides it."""
    (plane,), (distance,) = model.locate(case)
    which = "the plane" if len(model.planes_) == 1 else f"plane {plane + 1} of {len(model.planes_)}"
    st.write(
        plain(
            f"This case lies on the {words.positive if distance > 0 else words.negative} side of {which}. "
            f"At its distance, the two curves give a risk of {chance(model.predict_proba(case)[0, 1])}."
        )
    )
    show(
        densities_figure(model.densities(plane), words, distance),
        "densities",
        about="How far the cases of each outcome lie from the plane",
    )
    st.caption("Each curve shows where the training cases of one outcome lie. Where they overlap, the call is hard.")
