"""A prognosis model's own view of its fit on all cases."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from biopsybench.figures.explanations import effect_figure, ratio_figure
from biopsybench.figures.tables import estimates
from biopsybench.prognosis.years import COLUMNS, USUAL_HORIZON, years_text
from biopsybench.studies.explanations import input_effect
from biopsybench.studies.results import StudyResult
from biopsybench.tables.export import to_csv
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.model_views import MOST_RATIOS, VIEWS
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_prognosis_view(result: StudyResult, label: str, study_id: str) -> None:
    name, model = result.study.choice(label).name, result.fitted(label)
    if view := {"cox": _hazard_ratios, "gp": VIEWS["gp"]}.get(name):
        view(result, label, model, study_id)
    if name != "kaplan_meier":
        _effect(result, label, model, study_id)


def _hazard_ratios(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    st.header("How does each input change the hazard?", anchor=False)
    ratios, endpoint = model.hazard_ratios(), result.dataset.schema.words.endpoint
    if ratios.empty:
        st.info("No input varies, so there are no hazard ratios.")
        return
    strongest = ratios.loc[np.log(ratios["hazard_ratio"]).abs().nlargest(MOST_RATIOS).index.sort_values()]
    st.write(
        f"Right of the dotted line, a change goes with earlier {plain(endpoint)}, with the other inputs held the same. "
        "A hazard ratio of 2 doubles the rate at every moment."
    )
    show(ratio_figure(strongest, "hazard_ratio", label, f"Hazard ratio for {endpoint}"), "hazard-ratios")
    left_out = f"These are the {MOST_RATIOS} strongest of {len(ratios)}. " if len(ratios) > MOST_RATIOS else ""
    st.caption(f"{left_out}Lines are 95% intervals. A treatment's ratio also reflects who was given it.")
    with st.expander("As a table"):
        shown = {"Change": strongest["change"], "Hazard ratio": estimates(strongest, "hazard_ratio", ".2f")}
        show_table(pd.DataFrame(shown), "Hazard ratios")
    download("Hazard ratios (CSV)", "hazard-ratios.csv", lambda: to_csv(ratios), item_id=study_id)


def _effect(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    if not (year := min(USUAL_HORIZON, len(model.cohort) - 1)):
        return
    st.header("How does its risk follow one input?", anchor=False)
    name = st.selectbox("Input", [each.name for each in model.encoding_.inputs], key=f"effect {study_id} {label}")
    risk, words = 1 - input_effect(result, label, name, column=COLUMNS[year - 1]), result.dataset.schema.words
    figure = effect_figure(risk, label, words).update_yaxes(title_text=f"Mean risk within {years_text(year)}")
    show(figure, "effect")
    st.caption(
        f"The model's mean risk of {plain(words.endpoint)} if every patient had this value and kept her other inputs. "
        "It shows no cause."
    )
