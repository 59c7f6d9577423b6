"""Starting the papers' experiments as ordinary studies, and showing each beside its paper."""

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from biopsybench.figures.papers import reproduction_figure
from biopsybench.papers import ludwig
from biopsybench.papers.catalogue import EXPERIMENTS
from biopsybench.papers.experiment import Experiment, Reproduction, digits
from biopsybench.store.access import NotFound
from biopsybench.studies.plan import SplitPlan
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.examples import load_example
from biopsybench.tables.export import to_csv
from biopsybench.tables.interpret import build_dataset
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.session import site, workspace
from pages.widgets.study_progress import show_study
from pages.widgets.tables import show_table
from pages.widgets.text import plain
from pages.widgets.upload import upload_table

if TYPE_CHECKING:
    from biopsybench.store.studies import StudyInfo

Studies = dict[str, "StudyInfo"]


def latest_studies(experiment: Experiment) -> Studies:
    """Return the studies of her latest reproduction by variant, or none if she has deleted any of them."""
    try:
        stored = workspace().draft(f"reproduction {experiment.name}") or {}
        return {variant: workspace().study(id) for variant, id in stored.get("studies", [])}
    except NotFound:
        return {}


def start_form(studies: dict[str, Studies]) -> None:
    started = [info for each in studies.values() for info in each.values()]
    if any(info.status in ("queued", "running") for info in started):
        st.write("The experiments are running. Each paper's tab fills in when its own has finished.")
        return
    with st.expander("Run them again") if started else st.container():
        st.write("Run each paper's experiment here, and see our figures beside the published ones.")
        with st.container(horizontal=True):
            titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
            names = st.pills(
                "Papers", titles, default=list(titles), format_func=titles.__getitem__, selection_mode="multi"
            )
            runs = st.number_input("Runs", 1, 100, 30, help="Each run is a whole 10-fold cross-validation.", width=160)
        given = None
        if ludwig.EXPERIMENT.name in names:
            given = _papers_file()
            st.caption(
                "Each of Ludwig's runs evolves 40 populations, which keeps one core busy for a few minutes. "
                "Choose one run for a first look."
            )
        if st.button("Reproduce the papers", type="primary", icon=":material/play_arrow:", disabled=not names):
            # The quick ones go first, so that there is something to read.
            for name in sorted(names, key=lambda name: name == ludwig.EXPERIMENT.name):
                _start(EXPERIMENTS[name], given if name == ludwig.EXPERIMENT.name else None, runs)
            st.rerun()


def _papers_file() -> Dataset | None:
    """Return the paper's 961 cases if she has stored them before, or uploads them now."""
    stored = (workspace().dataset(each.id) for each in workspace().datasets() if each.rows == ludwig.CASES)
    if dataset := next(filter(ludwig.is_the_papers_file, stored), None):
        st.write(f"Ludwig's experiment will use your copy of the paper's {ludwig.CASES} cases.")
        return dataset
    with st.expander(f"Ludwig had {ludwig.CASES} cases, and the 830 complete ones are bundled. Use them all?"):
        if (table := upload_table("papers file", "Upload mammographic_masses.data from the UCI repository")) is None:
            return None
        dataset = ludwig.require_the_papers_file(build_dataset(table, key=site().store.pseudonym_key))
        st.success(f"That is the paper's file. Its {ludwig.CASES} cases will be used.")
        return dataset


def _start(experiment: Experiment, given: Dataset | None, runs: int) -> None:
    dataset = given or load_example(experiment.example)
    dataset_id, planned = workspace().add_dataset(dataset), experiment.studies(dataset, SplitPlan(repeats=runs), 0)
    started = []
    for variant, study in planned.items():
        name = f"{experiment.title}, {variant.lower() if len(planned) > 1 else 'reproduced'}"
        started.append((variant, workspace().submit_study(dataset_id, study, name)))
    workspace().set_draft(f"reproduction {experiment.name}", {"studies": started}, parent=dataset_id)


def show_paper(experiment: Experiment, studies: Studies) -> None:
    st.header(experiment.question, anchor=False)
    st.caption(experiment.source)
    if not studies:
        st.info("This experiment has not been run yet. Start it above.")
    elif unfinished := [info for info in studies.values() if info.status != "finished"]:
        for info in unfinished:
            show_study(info)
    else:
        with st.spinner("Working out the intervals"):
            results = {variant: workspace().result(info.id) for variant, info in studies.items()}
            reproduction = experiment.reproduction(results)
        _show_reproduction(experiment, reproduction)
        for info in studies.values():
            st.page_link(
                "pages/compare.py",
                label=f"Compare: {plain(info.name)}",
                query_params={"study": info.id},
                icon=":material/arrow_forward:",
            )


def _show_reproduction(experiment: Experiment, reproduction: Reproduction) -> None:
    for failure in reproduction.failures:
        st.error(plain(failure))
    st.markdown(f"**{plain(reproduction.answer)}**")
    numbers, tables = reproduction.table(), reproduction.side_by_side()
    measure = st.radio("Measure", tables, horizontal=True, key=f"measure {experiment.name}")
    figure = reproduction_figure(numbers[numbers["measure"] == measure], digits(measure))
    show(figure, "reproduction", about=f"{measure}: ours beside the published figures")
    show_table(tables[measure], measure)
    st.caption(f"{plain(reproduction.method)} Lines and brackets are 95% intervals.")
    st.subheader("Which claims hold?", anchor=False)
    show_table(pd.DataFrame(reproduction.claims).set_axis(["Published", "Here", "Evidence"], axis=1), "The claims")
    st.subheader("What differs, and why?", anchor=False)
    st.markdown("\n".join(f"- {plain(each)}" for each in reproduction.differences))
    download("Every figure (CSV)", f"{experiment.name}-figures.csv", lambda: to_csv(numbers))
