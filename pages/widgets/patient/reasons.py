"""What lies behind her risk."""

import numpy as np
import pandas as pd
import streamlit as st

from biopsybench.figures.patient import among_cases_figure, drivers_figure, what_if_figure
from biopsybench.frozen.held_out import drawn_log_odds
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.patient import GREY_ZONE, drivers, grey_zone, what_if
from biopsybench.frozen.profile import written
from biopsybench.prose import chance
from biopsybench.tables.dataset import Dataset
from pages.widgets.charts import show
from pages.widgets.text import plain

MOST_DRIVERS = 8
SIMILAR_CASES = 10


def show_drivers(model: FrozenModel, case: pd.DataFrame, key: str) -> None:
    start, added = drivers(model, case)
    worded = {each.name: f"{each.title}: {written(case[each.name].iloc[0])}" for each in model.card.profiles}
    shown = added[:MOST_DRIVERS].rename(worded)
    sentence = f"A mix of all the training findings gives {chance(start)}, and hers give {chance(start + added.sum())}."
    if added.abs().max() > 0:
        sentence += f" The finding that counts most is “{shown.index[0]}”, which "
        sentence += "raises the risk." if added.iloc[0] > 0 else "lowers the risk."
    if len(added) > MOST_DRIVERS:
        shown[f"The other {len(added) - MOST_DRIVERS} together"] = added[MOST_DRIVERS:].sum()
    st.write(plain(sentence))
    show(drivers_figure(shown), f"{key}-drivers", about=sentence)
    st.caption("The bars share out that difference (Shapley values). They show how the model reasons, not causes.")


def show_what_if(model: FrozenModel, case: pd.DataFrame, key: str) -> None:
    profiles = {each.name: each for each in model.card.profiles if each.known}
    name = st.selectbox("Finding to change", profiles, key=f"{key} what if", width=320, persist_state="session")
    risks = what_if(model, case, profiles[name])
    lowest, highest = (f"{chance(risks[each])} (at {written(each)})" for each in (risks.idxmin(), risks.idxmax()))
    sentence = f"If only {name} were different, her risk would run from {lowest} to {highest}."
    if chance(risks.min()) == chance(risks.max()):
        sentence = f"Whatever {name} is, her risk stays at {chance(risks.min())}."
    st.write(plain(sentence))
    figure = what_if_figure(risks, case[name].iloc[0], model.card.label, model.card.words)
    show(figure, f"{key}-what-if", about=sentence)


def show_among_cases(model: FrozenModel, case: pd.DataFrame, key: str) -> None:
    held_out, words, risk = model.card.held_out, model.card.words, float(model.scores(case)[0])
    if held_out is None:
        return
    place, zone = float(drawn_log_odds(risk)), grey_zone(held_out)
    if zone and zone[0] <= place <= zone[1]:
        sentence = f"She falls in the grey zone, where {words.negative} and {words.positive} cases are both common."
    else:
        side = words.positive if held_out.densities.risk(np.array(place)) > 0.5 else words.negative
        sentence = f"She falls outside the grey zone, on the side where most past cases were {side}."
    st.write(plain(sentence))
    show(among_cases_figure(held_out, risk, words), f"{key}-densities", about=sentence)
    st.caption(
        plain(
            "This is Xcyt's view. Each curve shows the risks that past cases of one outcome were given while held out. "
            f"In the grey zone, {GREY_ZONE[0]:.0%} to {GREY_ZONE[1]:.0%} of them were {words.positive}. "
            f"A risk below it can still call for a {words.procedure}."
        )
    )


def show_similar(model: FrozenModel, case: pd.DataFrame, dataset: Dataset | None) -> None:
    from biopsybench.models.cbr import CaseBasedClassifier

    if dataset is None:
        st.info("Similar cases are patients' records, so they appear only to those who may see the training dataset.")
        return
    columns = {column.name: column for column in dataset.schema.columns}
    inputs = pd.DataFrame({each.name: dataset.values(columns[each.name]) for each in model.card.profiles})
    with st.spinner("Looking for similar cases"):
        similar = CaseBasedClassifier().fit(inputs, dataset.positive).similar_cases(case, SIMILAR_CASES)
    words, places = model.card.words, similar.inputs.index
    if dataset.outcome_kind == "binary":
        outcomes = [words.positive if positive else words.negative for positive in similar.positive]
        lead = f"Of the {len(places)} most similar training cases, {similar.positive.sum()} proved {words.positive}."
    else:
        outcomes = [
            f"{words.positive} after {years:.1f} years"
            if event
            else f"{words.negative} when last seen, at {years:.1f} years"
            for event, years in dataset.target[places]
        ]
        lead = f"These are the {len(places)} most similar training patients."
    st.write(plain(f"{lead} So few are no estimate of her risk."))
    table = pd.DataFrame({"What happened": outcomes}, places)
    table = table.merge(similar.inputs, left_index=True, right_index=True, suffixes=("", " (input)"))
    st.dataframe(table.set_axis(inputs.index[places].rename("Row")), placeholder="")
