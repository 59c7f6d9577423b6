"""Her risk, and the other opinions beside it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from biopsybench.evaluation.categories import EXPECTED
from biopsybench.figures.patient import hundred_figure
from biopsybench.frozen.card import Card
from biopsybench.frozen.held_out import Rate
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.patient import birads_band
from biopsybench.prose import INTERVAL, chance, percent
from pages.widgets.charts import show
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_risk(card: Card, risk: float, key: str) -> None:
    words, count = card.words, round(100 * risk)
    how_many = "fewer than 1" if count < 1 else "more than 99" if count > 99 else f"about {count}"
    sentence = f"Of 100 {words.units} with these findings, {how_many} would be {words.positive}."
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(width=420):
            st.metric(plain(f"Her risk, by {card.label}"), chance(risk))
            st.subheader(plain(sentence), anchor=False)
            if card.held_out and (group := card.held_out.group_of(risk)):
                span = " to ".join(dict.fromkeys(map(chance, (group.lowest, group.highest))))
                past = f"Of {group.cases:,} held-out {words.units} that it put at {span}"
                st.write(plain(f"{past}, {group.share:.0%} were {words.positive} {_interval(group)}."))
            st.caption(plain(f"This holds only for {words.units} chosen like those of “{card.sources[-1].name}”."))
        with st.container(width=330):
            show(hundred_figure(count, words.positive, words.negative), f"{key}-hundred", about=sentence)


def show_side_by_side(models: Sequence[FrozenModel], case: pd.DataFrame, key: str) -> None:
    main, rows = models[0].card, []
    for model in models:
        card, risk = model.card, float(model.scores(case)[0])
        row = {"Opinion": card.label, "Risk": chance(risk), "BI-RADS band": _band(birads_band(risk))}
        if card.threshold is not None:
            verdict = "Flagged" if risk >= card.threshold else "Not flagged"
            row["At its threshold"] = f"{verdict} (flags from {percent(card.threshold)})"
        rows.append(row)
    st.subheader("Side by side", anchor=False)
    if main.held_out and (rates := main.held_out.categories):
        label = plain(f"The {main.words.reader}'s category, to set beside the models")
        category = st.pills(label, rates, format_func=plain, key=f"{key} category", persist_state="session")
        if category:
            rate = rates[category]
            past = f"{rate.share:.0%} of {rate.cases:,} past {main.words.units} {_interval(rate)}"
            rows.append({"Opinion": main.words.reader, "Risk": past, "BI-RADS band": _band(category)})
    table = pd.DataFrame(rows).fillna("")
    show_table(table if main.birads else table.drop(columns="BI-RADS band"), "Each opinion of this case")
    band = "A model's band is the BI-RADS range that its risk falls in; it is not an assessment. " * main.birads
    flagged = f"A flag calls for a {main.words.procedure}, at a threshold set on held-out cases"
    st.caption(plain(f"{band}{flagged} to find {main.threshold_aim}."))


def _interval(rate: Rate) -> str:
    return f"({INTERVAL}{rate.lower:.0%} to {rate.upper:.0%})"


def _band(category: str) -> str:
    if category not in EXPECTED:
        return category
    low, high = EXPECTED[category]
    return f"{category} ({low:.0%} to {high:.0%})" if high else f"{category} (about 0%)"
