"""Learning a network's matrices from cases whose biopsy result is known."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from biopsybench.belief import sources
from biopsybench.belief.learning import Structure
from biopsybench.belief.network import Network
from pages.widgets.belief.records import casebook
from pages.widgets.belief.upload import upload_series
from pages.widgets.belief.workbench import Workbench
from pages.widgets.pickers import pick_dataset

_SOURCES = {
    "Saved cases": "This network's matrices, from the cases with a biopsy result",
    "A table of cases": "The same, from a file laid out like the template",
    "A dataset": "A new network, with a clue for each input",
}
_STRUCTURES: dict[Structure, str] = {"naive": "Naive", "tree": "Tree-augmented"}


def learn(bench: Workbench) -> None:
    with st.container(horizontal=True, gap="large"):
        source = st.radio("Learn from", _SOURCES, captions=list(_SOURCES.values()), key="learning source")
        captions = ["Each clue depends on the diagnosis alone, as in the paper", "Each may also depend on one other"]
        structure = st.radio(
            "Structure", _STRUCTURES, format_func=_STRUCTURES.__getitem__, captions=captions, key="learning structure"
        )
    learner: Callable[[], Network]
    if source == "A dataset":
        from biopsybench.models.belief_network import network_from

        learner = partial(network_from, pick_dataset("binary").dataset, structure)
    else:
        if source == "Saved cases":
            series = sources.usable_cases(bench.network, [each.case for each in casebook().cases()])
        elif uploaded := upload_series(bench.network):
            series = uploaded
        else:
            return
        counts = series.biopsied["biopsy"].value_counts()
        benign, malignant = counts.get("benign", 0), counts.get("malignant", 0)
        st.markdown(f"There are {benign:,} benign and {malignant:,} malignant cases to count.")
        if min(benign, malignant) < sources.ENOUGH:
            st.warning(f"With fewer than {sources.ENOUGH} of either, the matrices will be rough guesses.")
        learner = partial(sources.from_series, series, structure, st.checkbox("Take the prior from these cases too"))
    if st.button("Learn", type="primary"):
        with st.spinner("Counting"):
            (bench.replace if source == "A dataset" else bench.attempt)(learner)
    st.caption(
        "A network looks better on the cases that it was learned from than it will on new ones. To judge it on "
        "held-out cases, choose the belief network on the Train page."
    )
