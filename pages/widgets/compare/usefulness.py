"""Whether the risks can be believed, and what they would do in another clinic."""

import streamlit as st

from biopsybench.figures.roc import precision_recall_figure
from biopsybench.figures.tables import prevalence_table
from biopsybench.figures.usefulness import calibration_figure, decision_figure, distribution_figure
from pages.widgets.charts import show
from pages.widgets.compare.view import View
from pages.widgets.tables import show_table
from pages.widgets.text import plain

CLEAR_AT_ONCE = 3


def show_usefulness(view: View) -> None:
    comparison, words = view.comparison, view.words
    _at_prevalence(view)
    st.subheader("Can the risks be believed, and acted on?", anchor=False)
    models = st.pills(
        "Models drawn",
        comparison.models,
        selection_mode="multi",
        default=comparison.models[:CLEAR_AT_ONCE],
        format_func=plain,
        key=view.key("drawn"),
    )
    if not models:
        st.info("Choose a model to draw.")
        return
    if risks := tuple(model for model in models if model in comparison.probabilities):
        left, right = st.columns(2)
        with left:
            show(
                calibration_figure(view.intervals(comparison.calibration, risks), words),
                "calibration",
                about="Calibration",
            )
            st.caption(
                "**Calibration.** Risks that can be believed lie on the diagonal. Points hold equal numbers of cases."
            )
        with right:
            curves = view.intervals(comparison.decision_curve, risks)
            show(decision_figure(curves, words), "decision-curve", about="Decision curves")
            st.caption("**Decision curve.** At the risk that she would act on, the highest line does the most good.")
    if len(risks) < len(models):
        st.caption(
            "Calibration and decision curves need probabilities, so scores on other scales are left out of them."
        )
    left, right = st.columns(2)
    with left:
        curves = view.intervals(comparison.precision_recall, tuple(models))
        points = view.intervals(comparison.reader_points) if comparison.reader else None
        figure = precision_recall_figure(curves, words, comparison.prevalence().value, points)
        show(figure, "precision-recall", about="Precision–recall curves")
        st.caption("**Precision–recall.** Unlike ROC, this depends on how common the outcome is in these data.")
    with right:
        figure = distribution_figure(comparison.risk_distribution((models[0],)), models[0] in risks)
        show(figure, "risk-distribution", about="Scores by outcome")
        st.caption(f"**Scores of {plain(models[0])}, by outcome.** The less the two overlap, the better.")


def _at_prevalence(view: View) -> None:
    comparison, words = view.comparison, view.words
    st.subheader("What would happen in your clinic?", anchor=False)
    here = comparison.prevalence()
    percent = st.number_input(
        f"Of 100 such {plain(words.units)} in your clinic, how many are {plain(words.positive)}?",
        0.1,
        99.9,
        min(max(round(100 * here.value, 1), 0.1), 99.9),
        1.0,
        "%g",
        help="The prevalence. This assumes that sensitivity and specificity carry over to your cases.",
        key=view.key("prevalence"),
    )
    table = view.intervals(comparison.at_prevalence, percent / 100, view.rule)
    st.markdown(" ".join(map(plain, table["sentence"][table["model"] == comparison.main])))
    show_table(prevalence_table(table, words), "Predictive values at that prevalence")
    st.caption(f"In these data the share is {here.text('.1%')}.")
