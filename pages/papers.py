"""The papers: their experiments run again, with our figures beside the published ones."""

import streamlit as st

from biopsybench.papers.catalogue import EXPERIMENTS
from pages.widgets.papers import latest_studies, show_paper, start_form

st.title("Do the papers' results hold?")
studies = {name: latest_studies(experiment) for name, experiment in EXPERIMENTS.items()}
start_form(studies)
tabs = st.tabs([experiment.title for experiment in EXPERIMENTS.values()], key="paper", on_change="rerun")
for tab, (name, experiment) in zip(tabs, EXPERIMENTS.items(), strict=True):
    if tab.open:
        with tab:
            show_paper(experiment, studies[name])
