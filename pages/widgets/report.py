"""A study's report on a page: the files to take, and a look at what is in them."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from biopsybench.figures.printing import DOTS_PER_INCH, KINDS
from biopsybench.prose import capital
from biopsybench.reports.bundle import Bundle, table_suffices
from biopsybench.reports.cases import MOST_ROWS
from biopsybench.reports.document import Report
from biopsybench.reports.reading import Reading
from biopsybench.reports.rendering import figures_zip, report_html
from biopsybench.reports.study import study_report
from biopsybench.store.studies import StudyInfo
from biopsybench.studies.results import StudyResult
from pages.widgets.compare import choices
from pages.widgets.compare.other_studies import with_other_studies
from pages.widgets.compare.threshold import threshold_control
from pages.widgets.downloads import download
from pages.widgets.prognosis.horizon import horizon_control
from pages.widgets.session import workspace
from pages.widgets.text import plain

_WORKING = "Working out the report"


def show_report(info: StudyInfo, result: StudyResult, others: dict[str, str]) -> None:
    """`others` names the studies laid beside this one, by their ids."""
    whole = with_other_studies(result, others)
    beside = {} if whole is result else {name: workspace().result(id) for id, name in others.items()}
    top = st.container(border=True)
    waiting = top.empty()
    reading = _reading(info, whole)
    make = partial(study_report, result, info.name, reading, beside=beside)
    made_for, report = st.session_state.get("report", (None, None))
    if made_for != (wanted := (info.id, info.name, reading, others)):
        waiting.progress(0.0, _WORKING)
        report = make(on_progress=lambda share: waiting.progress(share, _WORKING))
        st.session_state["report"] = wanted, report
    with waiting.container():
        _offer_report(info, report, make, len(result.dataset.cells))
    figures, methods, rerun = st.tabs(["Figures", "Methods", "Rerun it"])
    with methods:
        st.caption("Written from what was run. Copy it into your paper, and add what only you know.")
        st.code("\n\n".join(report.methods), language=None, wrap_lines=True)
    with rerun:
        if beside:
            st.info("A bundle holds one study. Choose each added study above to export its own.")
        _offer_bundle(info, result, reading)
    with figures:
        _show_figures(info, report)


def _reading(info: StudyInfo, result: StudyResult) -> Reading:
    """Start from what she chose on Compare."""
    if not result.labels:
        return Reading()
    if info.outcome_kind == "censored":
        return Reading(horizon=horizon_control(info.id, result.prognosis()))
    zero_positive = choices.chosen_zero_positive(info.id)
    with st.spinner(_WORKING):
        comparison = result.comparison(zero_positive)
    rule = threshold_control(result, comparison, info.id)
    choices.zero_positive_control(info.id, result)
    beside_reader = choices.chosen_downgrade(info.id), choices.chosen_margin()
    return Reading(rule, zero_positive, *choices.chosen_sensitivities(), *beside_reader)


@st.fragment
def _offer_report(info: StudyInfo, report: Report, make: Callable[..., Report], rows: int) -> None:
    line = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    button = line.container(width="content")
    with_rows = line.checkbox(
        "List every patient's row",
        key=f"report rows {info.id}",
        disabled=rows > MOST_ROWS,
        help=f"Adds each row's outcome and scores, for up to {MOST_ROWS:,} rows. It is then as private as the data.",
    )
    with button:
        download(
            "Download the report",
            f"{info.name} report{' with rows' * with_rows}.html",
            lambda: report_html(make(with_rows=True) if with_rows else report),
            item_id=info.id,
            type="primary",
        )
    st.caption(
        "One file that opens in any browser, and prints to PDF from there: a one-page summary, the cases, results, "
        "figures, methods, limitations and a TRIPOD+AI checklist."
    )
    st.markdown(f"**It says:** {plain(report.results.answer)}")
    for alert in report.alerts:
        st.error(plain(alert))


@st.fragment
def _show_figures(info: StudyInfo, report: Report) -> None:
    figures = {figure.name: figure for figure in report.figures}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Figure", figures, format_func=_title, key=f"figure of {info.id}")
        for kind in KINDS:
            make = partial(figures[name].picture.file, kind)
            download(kind.upper(), f"{name}.{kind}", make, item_id=info.id)
        download("All figures", f"{info.name} figures.zip", partial(figures_zip, report), item_id=info.id)
    st.image(figures[name].address, width=760, alt=figures[name].caption)
    st.caption(f"{plain(figures[name].caption)} Files are 170 mm wide, and a PNG has {DOTS_PER_INCH} dots per inch.")


def _title(name: str) -> str:
    return capital(name.replace("-", " ").replace("auc", "AUC")) if name != "roc" else "ROC curves"


@st.fragment
def _offer_bundle(info: StudyInfo, result: StudyResult, reading: Reading) -> None:
    st.markdown(
        "A bundle records the models, their settings, the split, the seed and the numbers. "
        "One command runs it again, and says whether the numbers are the same."
    )
    with_rows = st.checkbox(
        "Put the patients' rows in the bundle",
        key=f"bundle rows {info.id}",
        help="It then reruns by itself, and is as private as the data.",
    )
    name = f"study{'-with-rows' * with_rows}.json"
    download(
        "Download the bundle",
        name,
        lambda: Bundle.of(result, info.name, reading, with_rows).to_bytes(),
        item_id=info.id,
    )
    if with_rows:
        st.code(f"biopsybench rerun {name}", language=None)
    elif table_suffices(result):
        st.code(f"biopsybench rerun {name} YOUR-DATA-FILE", language=None)
        st.caption(f"It holds no patient rows, and takes only the data whose hash begins {result.dataset.hash[:16]}.")
    else:
        st.code(f"biopsybench rerun {name} study-with-rows.json", language=None)
        st.caption(
            "It holds no patient rows. These measurements or scores do not come from one table, so whoever reruns it "
            "also needs the bundle with the rows."
        )
