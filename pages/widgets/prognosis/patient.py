"""One patient's prognosis: natural frequencies first, then her curve beside the cohort's."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from biopsybench.figures.patient import hundred_figure
from biopsybench.figures.prognosis import patient_figure
from biopsybench.prognosis.groups import given_the_same
from biopsybench.prognosis.patient import GivesCurves, Outlook
from biopsybench.prognosis.wording import endpoint_note, in_100
from biopsybench.prognosis.years import years_text
from biopsybench.prose import INTERVAL, capital
from biopsybench.tables.schema import Words
from pages.widgets.charts import show
from pages.widgets.tables import show_table
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.prognosis.comparison import PrognosisComparison


def show_prognosis_patient(
    models: Mapping[str, GivesCurves],
    case: pd.DataFrame,
    words: Words,
    comparison: "PrognosisComparison | None" = None,
) -> None:
    """The first model gives the answer. With its study's `comparison`, also say how such estimates turned out."""
    outlooks = {label: Outlook.of(model, case) for label, model in models.items()}
    main, hers = next(iter(outlooks.items()))
    if not hers.milestones:
        st.info("The patients that this model learned from were followed for less than a year, so it gives no curve.")
        return
    for column, year in zip(st.columns(len(hers.milestones), border=True), hers.milestones, strict=True):
        with column:
            st.subheader(plain(hers.sentence(year, words)), anchor=False)
            figure = hundred_figure(100 - hers.of_100(year), capital(words.positive), capital(words.negative))
            show(figure, f"hundred-{year}", about=f"100 patients like her after {years_text(year)}")
            st.write(plain(hers.beside_cohort(year)))
            if comparison and main in comparison.curves and year in comparison.horizons:
                _show_track_record(comparison, main, year, hers.free[year])
    if hers.limit:
        st.info(hers.limit)
    show(patient_figure(hers, main, words), "her-curve", about="Her curve beside the cohort's")
    st.caption(
        f"{plain(endpoint_note(words))} The grey curve is what happened to all the training patients, with its 95% "
        "band. Hers is a model's estimate for patients with her findings, and cannot say what will happen to her."
    )
    if len(outlooks) > 1:
        shown = {
            f"{capital(words.negative)} after {years_text(year)}": [
                f"{each.of_100(year)} of 100" if year <= each.last_year else "past its follow-up"
                for each in outlooks.values()
            ]
            for year in hers.milestones
        }
        show_table(pd.DataFrame({"Model": list(outlooks), **shown}), "Each model's estimate")


def _show_track_record(comparison: "PrognosisComparison", model: str, year: int, free: float) -> None:
    if not (seen := given_the_same(comparison, model, year, free)).defined:
        return
    record = f"Among the {seen.n:,} held-out patients with the nearest estimates, {in_100(seen, INTERVAL)} of 100 were."
    if seen.lower <= free <= seen.upper:
        st.caption(record)
    else:
        st.warning(f"This estimate may be too {'high' if free > seen.upper else 'low'}. {record}")
