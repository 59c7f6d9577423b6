"""The evidence behind the answer about prognosis, a tab for each question."""

import streamlit as st

from biopsybench.figures import prognosis as figures
from biopsybench.figures.prognosis_tables import outcomes_table, predicted_table, sites_table
from biopsybench.figures.tables import pairs_table
from biopsybench.prognosis import wording
from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.files import curves_table, groups_table
from biopsybench.prognosis.groups import good_and_bad
from biopsybench.prognosis.years import years_text
from pages.widgets.charts import show
from pages.widgets.tables import show_table
from pages.widgets.text import plain

MOST_VERDICTS = 6


def show_groups(study_id: str, comparison: PrognosisComparison, horizon: int) -> None:
    words, (left, right) = comparison.words, st.columns(2)
    with left:
        model = _pick_model(study_id, comparison)
    cutoff = right.slider(
        f"Bad prognosis: a risk within {years_text(horizon)} above",
        5,
        95,
        50,
        5,
        format="%d%%",
        help="At 50%, a prognosis is good if the event is not expected by then, as in Street's paper.",
        key=f"cutoff {study_id}",
        persist_state="session",
    )
    groups = good_and_bad(comparison, model, horizon, cutoff / 100)
    st.write(plain(f"{wording.good_against_bad(groups, words)} {wording.log_rank(groups)}"))
    if cutoff != 50:
        st.warning("This cut-off was chosen while looking at the outcomes, so the gap and its p-value are exploratory.")
    show(figures.groups_figure(comparison, groups), "good-and-bad", about="Kaplan–Meier curves of the two groups")
    st.caption(
        "Kaplan–Meier curves of what happened, with 95% bands. Each patient was put in her group by a model that "
        f"never saw her. {plain(wording.endpoint_note(words))}"
    )
    show_table(outcomes_table(groups_table(comparison, horizon, cutoff / 100), words), "Each model's groups")


def show_predicted(study_id: str, comparison: PrognosisComparison, horizon: int) -> None:
    endpoint = plain(wording.endpoint_note(comparison.words))
    st.subheader("Are the curves right on average?", anchor=False)
    show(figures.predicted_figure(comparison), "predicted-curves", about="Mean predicted curves and the observed one")
    st.caption(f"Each model's mean curve, beside the grey Kaplan–Meier curve of what happened. {endpoint}")
    st.subheader("Are they right at low and at high risk?", anchor=False)
    model = _pick_model(study_id, comparison)
    show(figures.thirds_figure(comparison, model), "thirds-of-risk", about="Predicted and observed by third of risk")
    st.caption(f"Rings are what it predicted, and lines are what happened. Rings should lie in the bands. {endpoint}")
    show_table(predicted_table(curves_table(comparison), model, horizon), "Predicted against observed")


def show_over_time(comparison: PrognosisComparison) -> None:
    band = f"The band is the 95% interval of {plain(comparison.main)}. {plain(wording.endpoint_note(comparison.words))}"
    st.subheader("Does the ranking hold as the years pass?", anchor=False)
    show(figures.over_time_figure(comparison, "auc"), "auc-by-year", about="Time-dependent AUC")
    st.caption(f"{wording.metric_help('auc')} {band}")
    if comparison.curves:
        st.subheader("How far off are the predicted chances?", anchor=False)
        show(figures.over_time_figure(comparison, "brier"), "brier-by-year", about="Brier score by year")
        st.caption(f"{wording.metric_help('brier')} Train Kaplan–Meier too, to see the score of knowing nothing.")


def show_pairs(comparison: PrognosisComparison, horizon: int | None) -> None:
    verdicts = wording.verdicts(comparison)
    verdicts = verdicts if len(verdicts) <= MOST_VERDICTS else wording.verdicts(comparison, comparison.main)
    st.markdown("\n".join(f"- {plain(each)}" for each in verdicts))
    pairs = comparison.pairs(horizon)
    metric = st.radio("Metric", pairs["metric"].unique(), format_func=wording.metric_label, horizontal=True)
    show_table(pairs_table(pairs[pairs["metric"] == metric]), "Paired differences")
    st.caption("Each pair is compared on the same patients. No clear difference does not mean that two are equal.")


def show_sites(comparison: PrognosisComparison) -> None:
    show_table(sites_table(comparison.by_site()), "Concordance within each site")
    st.caption("Only patients of the same site are compared here, so differences between the sites earn no credit.")


def _pick_model(study_id: str, comparison: PrognosisComparison) -> str:
    return st.selectbox("Model", list(comparison.curves), key=f"prognosis model {study_id}", persist_state="session")
