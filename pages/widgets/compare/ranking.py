"""How well the scores separate the outcomes: ROC curves, their metrics and paired differences."""

from typing import Any

import streamlit as st

from biopsybench.evaluation.labels import metric_help, metric_label
from biopsybench.figures.roc import roc_figure
from biopsybench.figures.tables import metrics_table, pairs_table
from pages.widgets.charts import show
from pages.widgets.compare.choices import USUAL_RANGE, USUAL_TARGET, chosen_sensitivities
from pages.widgets.compare.view import View
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_ranking(view: View) -> None:
    comparison, drawn = view.comparison, st.container()
    with st.expander("Change the shaded range, or the sensitivity at which specificity is read"):
        left, right = st.columns(2)
        kept: dict[str, Any] = {"format": "%d%%", "persist_state": "session"}
        low, high = left.slider("Sensitivities for the partial AUC", 0, 100, USUAL_RANGE, key="partial", **kept)
        right.slider("Specificity at a sensitivity of", 50, 100, USUAL_TARGET, key="read at", **kept)
        if low == high:
            st.info("The partial AUC needs a range, so the usual one stands. Move the two ends apart.")
    shaded, target = chosen_sensitivities()

    with drawn:
        with st.container(horizontal=True):
            zoomed = st.toggle("Zoom to high sensitivity", key="zoom", persist_state="session")
            banded = st.toggle("Confidence bands", key="bands", persist_state="session")
        figure = roc_figure(
            comparison.roc(),
            view.words,
            view.intervals(comparison.reader_points) if comparison.reader else None,
            view.intervals.when_ready(comparison.roc_band) if banded else None,
            comparison.decisions(view.rule, intervals=False),
            shaded,
            zoomed,
        )
        show(figure, "roc", about="ROC curves of the models")
        reader = f" Diamonds are the {plain(view.words.reader)}'s cut-offs." if comparison.reader else ""
        st.caption(f"Higher and further left is better. Dots mark each model's threshold.{reader} Drag to zoom.")

    metrics = view.intervals(comparison.metrics, shaded, target, assessed=True)
    names = list(metrics["metric"].unique())
    leading = [next(name for name in names if name.startswith(start)) for start in ("auc", "partial", "specificity")]
    show_table(metrics_table(metrics, leading), "Metrics with 95% intervals")
    _explain(leading)
    with (more := st.expander("More metrics", key="more metrics", on_change="rerun")):
        if more.open:
            others = [name for name in names if name not in leading]
            for start in range(0, len(others), 4):
                show_table(metrics_table(metrics, others[start : start + 4]), "More metrics with 95% intervals")
            _explain(others)

    if len(comparison.names) > 1:
        _show_pairs(view, shaded, target)


def _explain(metrics: list[str]) -> None:
    st.caption(" ".join(f"**{plain(metric_label(name))}:** {plain(metric_help(name))}" for name in metrics))


def _show_pairs(view: View, shaded: tuple[float, float], target: float) -> None:
    st.subheader("Is any difference clear?", anchor=False)
    pairs = view.intervals(view.comparison.pairs, shaded, target)
    names = list(pairs["metric"].unique())
    if not names:
        st.info("No two models were scored on the same cases.")
        return
    place = st.selectbox(
        "Metric", range(len(names)), format_func=lambda place: metric_label(names[place]), key="paired metric"
    )
    verdicts = view.intervals.when_ready(view.comparison.verdicts, names[place], shaded, target) or []
    # The main model's pairs come first, and the rest are in the table.
    st.markdown("\n".join(f"- {plain(verdict)}" for verdict in verdicts[: len(view.comparison.names) - 1]))
    show_table(pairs_table(pairs[pairs["metric"] == names[place]]), "Paired differences")
