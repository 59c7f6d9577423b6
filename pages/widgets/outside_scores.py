"""The two ways in for scores made elsewhere. Both end as a finished study, open on Compare."""

import streamlit as st

from biopsybench.errors import InputError
from biopsybench.studies.joining import ROW_NUMBER, identifiers, join_scores
from biopsybench.studies.outside_scores import given_scores, models_among, scores_as_study
from biopsybench.studies.results import StudyResult
from biopsybench.tables.choices import Choices
from biopsybench.tables.table import Table
from pages.widgets.pickers import pick_study, remember
from pages.widgets.session import site, workspace
from pages.widgets.text import plain
from pages.widgets.upload import clear_upload, confirm_dataset, finish_upload, upload_table


def scores_alone() -> None:
    table = upload_table("scores", "A table with the outcome and one or more columns of scores")
    if table is None or not (names := _score_columns(table)):
        return
    dataset = confirm_dataset(table, "scores", Choices(inputs=tuple(names)), trains=False)
    if dataset is None:
        return
    if dataset.outcome_kind == "censored":
        raise InputError("These data have a follow-up time. Set its column to ignored, or train on the Data page.")
    if not (names := models_among(dataset, names)):
        raise InputError("That column is the assessment, which scores are compared with. Choose a model's column too.")
    result = scores_as_study(dataset, names, _stated_thresholds(names))
    if st.button("Compare", type="primary"):
        dataset_id = workspace().add_dataset(dataset)
        finish_upload("scores", dataset_id)
        _open(_store(dataset_id, result, table))


def scores_joined() -> None:
    info, result = pick_study("binary", "Join them to this study")
    table = upload_table("joined scores", "A table with each case's identifier and one or more columns of scores")
    if table is None or not (names := _score_columns(table)):
        return
    matches, offered = {}, identifiers(result.dataset)
    for column, identifier in zip(st.columns(len(offered)), offered, strict=True):
        alike = [place for place, name in enumerate(table.names) if name.lower() == identifier.lower()]
        label = f"The file's column for {'the row number' if identifier == ROW_NUMBER else plain(identifier)}"
        if source := column.selectbox(label, table.names, next(iter(alike), None), placeholder="Not used"):
            matches[identifier] = source
    if not matches:
        st.info("Say which column identifies the cases.")
        return
    joined = join_scores(result.dataset, table, matches, names, site().store.pseudonym_key)
    st.success(f"{joined.scores.notna().any(axis=1).sum():,} of the study's {len(joined.scores):,} rows have a score.")
    for finding in joined.findings:
        st.warning(plain(finding))
    scored = given_scores(result.dataset, joined.scores, _stated_thresholds(names))
    if st.button("Compare", type="primary"):
        clear_upload("joined scores")
        beside = f"beside {info.id}"
        st.session_state[beside] = [*st.session_state.get(beside, []), _store(info.dataset_id, scored, table)]
        _open(info.id)


def _score_columns(table: Table) -> list[str]:
    return st.multiselect(
        "Columns of scores", table.names, help="The first is the main one, which the headline reports."
    )


def _stated_thresholds(names: list[str]) -> dict[str, float]:
    with st.expander("Thresholds that were fixed beforehand"):
        st.caption("Such as a vendor's cut-off. Without one, each case is judged by a threshold chosen on other cases.")
        stated = {name: st.number_input(f"Flag {plain(name)} at or above", value=None, format="%g") for name in names}
    return {name: value for name, value in stated.items() if value is not None}


def _store(dataset_id: str, result: StudyResult, table: Table) -> str:
    return workspace().add_result(dataset_id, result, f"{table.name}: {', '.join(result.labels)}"[:200])


def _open(study_id: str) -> None:
    remember("study", study_id)
    st.switch_page("pages/compare.py", query_params={"study": study_id})
