"""A dataset's learning curves: starting one, watching it train, and reading it."""

from functools import partial

import pandas as pd
import streamlit as st

from biopsybench.figures.learning import learning_figure
from biopsybench.figures.tables import estimates
from biopsybench.models.registry import model_entry, model_names
from biopsybench.prose import DECIMAL
from biopsybench.store.studies import StudyInfo
from biopsybench.studies.learning import MEASURES, describe_learning, learning_curve, learning_study
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.pickers import PickedDataset
from pages.widgets.session import workspace
from pages.widgets.study_progress import show_study
from pages.widgets.tables import show_table
from pages.widgets.text import plain

QUICKEST = {"binary": "logistic", "censored": "cox"}


def show_learning(picked: PickedDataset) -> None:
    (info, dataset), kind = picked, picked.dataset.outcome_kind
    entries = {name: model_entry(name, kind) for name in model_names(kind)}
    titles = {name: entry.title for name, entry in entries.items() if not entry.unsuitable(dataset)}
    line = st.container(horizontal=True, vertical_alignment="bottom")
    name = line.selectbox(
        "Model",
        sorted(titles, key=lambda name: name != QUICKEST[kind]),
        format_func=titles.__getitem__,
        key=f"learner {info.id}",
        persist_state="session",
    )
    earlier = workspace().studies(dataset_id=info.id)
    curve = next((each for each in earlier if each.study.is_learning_curve and each.study.models[0].name == name), None)
    if curve is None or curve.status in ("failed", "cancelled"):
        if line.button("Draw its learning curve", type="primary", icon=":material/trending_up:"):
            title = f"Learning curve of {name} on {info.name}"[:200]
            workspace().submit_study(info.id, learning_study(dataset, name), title)
            st.rerun()
        st.caption("It trains in the background on growing shares of the cases, and is tested on cases it never saw.")
    if curve and curve.status == "finished":
        with st.spinner("Working out the intervals"):
            _show_curve(curve, name)
    elif curve:
        show_study(curve)


def _show_curve(info: StudyInfo, name: str) -> None:
    from biopsybench.figures.printing import KINDS, Picture

    result = workspace().result(info.id)
    for label, reason in result.failures.items():
        st.error(f"{plain(label)} failed, so it has no point. {plain(reason)}")
    if not result.labels:
        return
    curve, measure, units = learning_curve(result), MEASURES[info.outcome_kind], result.dataset.schema.words.units
    st.markdown(f"**{plain(describe_learning(result))}**")
    figure = learning_figure(curve, name, measure, units)
    side_by_side = st.container(horizontal=True, gap="medium")
    with side_by_side.container(width=540):
        show(figure, "learning-curve", about=f"Held-out {measure} against the number of training cases")
    with side_by_side.container(width=360):
        cells = {
            "Trained on": curve["cases"].map("{:,}".format),
            f"Held-out {measure}": estimates(curve, "value", DECIMAL),
        }
        show_table(pd.DataFrame(cells), "The points of the learning curve")
        with st.container(horizontal=True):
            for kind in KINDS:
                download(kind.upper(), f"learning-curve.{kind}", partial(Picture(figure).file, kind), item_id=info.id)
    st.caption(
        f"By {result.study.split.describe()}, with default settings. Every point is tested on the same cases. "
        "The 95% intervals leave out the variation from retraining, which is largest on the left."
    )
