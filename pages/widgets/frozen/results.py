"""How a model's validations turned out, the log of them all, and recalibration."""

import pandas as pd
import streamlit as st

from biopsybench.errors import InputError
from biopsybench.figures.shifts import shifts_figure, shifts_table
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.recalibration import recalibrate
from biopsybench.frozen.shift import NOTABLE, describe_shifts
from biopsybench.frozen.validation import Overlap, Validation, validation_of
from biopsybench.prose import counted
from biopsybench.store.frozen_models import Logged, add_version, count_validations, listing, validation_log
from biopsybench.store.records import Record
from biopsybench.studies.results import StudyResult
from pages.widgets.charts import show
from pages.widgets.compare.answer import show_headline
from pages.widgets.findings import show_findings
from pages.widgets.frozen.picking import go_to
from pages.widgets.session import workspace
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_overlap(overlap: Overlap) -> None:
    (st.warning if overlap.rows else st.caption)(plain(" ".join(overlap.sentences())))


def show_results(record: Record, model: FrozenModel) -> None:
    log, version = validation_log(workspace(), record), listing(record).version
    own = {
        f"{each.attempt.number}. {each.attempt.dataset}": each
        for each in log
        if each.model.id == record.id and each.attempt.version == version
    }
    if own:
        latest = list(own)[::-1]
        _show_validation(record, model, own[st.selectbox("Validation", latest) if len(own) > 1 else latest[0]])
    else:
        st.info("This version has not been validated yet. Choose Validate above, and give it cases that it never saw.")
    _show_log(log, count_validations(workspace(), record))


def _show_validation(record: Record, model: FrozenModel, logged: Logged) -> None:
    attempt, label = logged.attempt, model.card.label
    try:
        result = workspace().result(attempt.study_id)
    except InputError:
        st.info("This validation's study was deleted, or is not shared with you. Its result stays in the log.")
        return
    validation = validation_of(result)
    assert validation
    if model.card.outcome_kind == "binary":
        show_headline(result.comparison().headline(result.rule))
    if attempt.merit:
        before = f" Before it was frozen, it reached {validation.expected}." if validation.expected else ""
        reached = plain(f"On “{attempt.dataset}”, {label} reached {attempt.merit}.")
        meaning = f"The {attempt.merit.name} is the chance that it ranks two cases rightly, and 0.5 is a guess."
        st.write(f"**{reached}**{before} {meaning}")
    if st.button("See the whole comparison", type="primary", icon=":material/arrow_forward:"):
        st.switch_page("pages/compare.py", query_params={"study": attempt.study_id})
    show_overlap(validation.overlap)
    _show_shifts(validation, label)
    _offer_recalibration(record, model, result)


def _show_shifts(validation: Validation, label: str) -> None:
    st.header("How do these cases differ?", anchor=False)
    st.write(plain(sentence := describe_shifts(validation.shifts)))
    show(shifts_figure(validation.shifts, label), "shifts", about=sentence)
    st.caption(
        f"Lines are 95% intervals, and a shift within the shaded ±{NOTABLE} is slight. "
        "A category is shown by the level whose share moved most."
    )
    with st.expander("Each input, in training and here"):
        show_table(shifts_table(validation.shifts), "The shift in each input")
        st.caption("Numbers are medians, with their quartiles.")
    show_findings(validation.findings)


def _offer_recalibration(record: Record, model: FrozenModel, result: StudyResult) -> None:
    st.header("Should its risks be adjusted to these cases?", anchor=False)
    st.write(
        "If its risks run too high or too low here, recalibrating makes a new version that ranks the cases as "
        "before, with risks that fit this site. These cases then cannot validate that version."
    )
    if record.access == "view":
        st.caption(f"To add a version, ask {plain(record.owner)} to let you edit this model.")
        return
    slope = False
    if model.card.outcome_kind == "binary":
        st.write(_calibration_in_words(result))
        slope = st.toggle("Also adjust how widely the risks spread", help="The slope, as well as the intercept.")
    if st.button("Recalibrate as a new version"):
        try:
            add_version(workspace(), record.id, recalibrate(model, result, slope))
        except InputError as error:
            st.error(plain(error))
        else:
            go_to("Results and log", record)


def _calibration_in_words(result: StudyResult) -> str:
    metrics = result.comparison().metrics().query("model == @result.study.main").dropna(subset="lower")
    ideals = {"calibration_intercept": "0 if the level were right", "calibration_slope": "1 if the spread were right"}
    return " ".join(
        f"The {row.metric.replace('_', ' ')} is {row.value:.2f} (95% interval {row.lower:.2f} to {row.upper:.2f}), "
        f"and would be {ideals[row.metric]}."
        for row in metrics.itertuples()
        if row.metric in ideals
    )


def _show_log(log: list[Logged], total: int) -> None:
    st.header("Validation log", anchor=False)
    st.write(
        f"Models trained on these data have had {counted(total, 'validation')}. "
        "Report every one: the best of several tries flatters a model."
    )
    if (unlisted := total - len(log)) > 0:
        st.warning(
            f"Not listed: {counted(unlisted, 'validation')} of models that were deleted, or that you cannot open."
        )
    rows = [
        {
            "No.": each.attempt.number,
            "When": f"{each.at:%d %b %Y, %H:%M} UTC",
            "Who": each.author,
            "Model": f"{each.model.name}, version {each.attempt.version}",
            "Cases": f"{each.attempt.dataset}, {counted(each.attempt.rows, 'row')}"
            + f" ({each.attempt.left_out:,} more left out)" * bool(each.attempt.left_out),
            "Result": str(each.attempt.merit or "undefined"),
        }
        for each in log
    ]
    if rows:
        show_table(pd.DataFrame(rows), "Every validation")
