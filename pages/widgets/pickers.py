"""Choosing a dataset or a study. The choice follows her from page to page, and sits in the address as a link."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TypeVar

import streamlit as st

from biopsybench.errors import InputError
from pages.widgets.session import workspace
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.store.datasets import DatasetInfo
    from biopsybench.store.items import Item
    from biopsybench.store.studies import StudyInfo
    from biopsybench.studies.results import StudyResult
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.schema import OutcomeKind

Stored = TypeVar("Stored", bound="Item")


class PickedDataset(NamedTuple):
    info: "DatasetInfo"
    dataset: "Dataset"


class PickedStudy(NamedTuple):
    info: "StudyInfo"
    result: "StudyResult"


def remember(kind: str, id: str) -> None:
    """Make this the "dataset" or the "study" that every page opens with."""
    st.session_state[f"chosen {kind}"] = st.query_params[kind] = id


def pick_dataset(outcome: "OutcomeKind | None" = None, label: str = "Dataset") -> PickedDataset:
    """Return the chosen dataset. Where there is none, say what to do and stop the page."""
    listed = [each for each in workspace().datasets() if outcome in (None, each.outcome_kind)]
    if not listed:
        nothing_yet("There are no data here yet. Start with an example, or upload a file.", "data", "Choose data")
    info = pick("dataset", label, listed, workspace().item)
    return PickedDataset(info, workspace().dataset(info.id))


def finished_studies(outcome: "OutcomeKind | None") -> list["StudyInfo"]:
    """Leave out learning curves, which are read on the Data page."""
    finished = workspace().studies(status="finished", outcome_kind=outcome)
    return [each for each in finished if not each.study.is_learning_curve]


def pick_study(outcome: "OutcomeKind | None" = None, label: str = "Study", trained: bool = False) -> PickedStudy:
    """Return the chosen finished study, and if `trained`, one that fitted models. Without any, stop the page."""
    listed = finished_studies(outcome)
    # A link may name one that is older than those listed, or that has not finished.
    if (wanted := _wanted("study")) and wanted not in [each.id for each in listed]:
        with suppress(InputError):
            linked = workspace().study(wanted)
            if linked.status == "finished" and outcome in (None, linked.outcome_kind):
                listed.append(linked)
            elif linked.status in ("queued", "running"):
                st.info(f"The study {plain(linked.name)} is still training.")
                st.page_link("pages/train.py", label="Watch its progress", query_params={"study": wanted})
    listed = [each for each in listed if each.study.split.trains or not trained]
    if not listed:
        _refuse_dead_link("study", workspace().item)
        nothing_yet("No study that this page can show has finished yet.", "train", "Train models")
    info = pick("study", label, listed, workspace().item)
    return PickedStudy(info, workspace().result(info.id))


def nothing_yet(message: str, page: str, label: str) -> NoReturn:
    st.info(message)
    st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")
    st.stop()


def distinct_names(listed: Sequence["Item"]) -> dict[str, str]:
    """Return a label for each id. A select box tells its options apart by their labels alone."""
    seen: Counter[str] = Counter()
    names = {}
    for each in sorted(listed, key=lambda each: each.created):
        name = each.name if each.access == "own" else f"{each.name} (from {each.owner})"
        seen[name] += 1
        names[each.id] = name if seen[name] == 1 else f"{name} · {seen[name]}"
    return {each.id: names[each.id] for each in listed}


def _wanted(kind: str) -> str | None:
    return st.query_params.get(kind) or st.session_state.get(f"chosen {kind}")


def _refuse_dead_link(kind: str, find: Callable[[str], "Item"]) -> None:
    """A link to something she cannot open must not quietly show something else."""
    linked = st.query_params.get(kind)
    if linked and linked != st.session_state.get(f"chosen {kind}"):
        try:
            find(linked)
        except InputError as error:
            st.error(plain(error))
            st.button(f"Choose another {kind}", on_click=st.query_params.__delitem__, args=[kind])
            st.stop()


def pick(kind: str, label: str, listed: list[Stored], find: Callable[[str], "Item"]) -> Stored:
    _refuse_dead_link(kind, find)
    names, key = distinct_names(listed), f"pick {kind}"
    wanted = _wanted(kind)
    st.session_state[key] = wanted if wanted in names else listed[0].id
    chosen = st.selectbox(
        label, names, format_func=names.__getitem__, key=key, on_change=lambda: remember(kind, st.session_state[key])
    )
    if st.query_params.get(kind) != chosen or st.session_state.get(f"chosen {kind}") != chosen:
        remember(kind, chosen)
    return next(each for each in listed if each.id == chosen)
