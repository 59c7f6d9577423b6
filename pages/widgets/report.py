"""A study's report on a page: the files to take, and a look at what is in them."""

from functools import partial

import streamlit as st

from biopsybench.figures.printing import DOTS_PER_INCH, picture
from biopsybench.reports.bundle import Bundle, table_suffices
from biopsybench.reports.document import Reading, Report
from biopsybench.reports.rendering import figures_zip, report_html, svg_address
from biopsybench.reports.study import MOST_ROWS, study_report
from biopsybench.store.studies import StudyInfo
from biopsybench.studies.results import StudyResult
from pages.widgets.compare.ranking import chosen_sensitivities
from pages.widgets.compare.threshold import threshold_control
from pages.widgets.downloads import download
from pages.widgets.prognosis.horizon import horizon_control
from pages.widgets.text import plain


def show_report(info: StudyInfo, result: StudyResult) -> None:
    top = st.container(border=True)
    with st.spinner("Working out the report"):
        reading = _reading(info, result)
        with top:
            _offer_report(info, result, reading)
        report = _kept_report(info, result, reading)
    top.markdown(f"**It begins:** {plain(report.results.answer)}")
    for alert in report.alerts:
        top.error(plain(alert))
    figures, methods, rerun = st.tabs(["Figures", "Methods", "Rerun it"])
    with methods:
        st.caption("Written from what was run. Copy it into your paper, and add what only you know.")
        st.code("\n\n".join(report.methods), language=None, wrap_lines=True)
    with rerun:
        _offer_bundle(info, result, reading)
    with figures:
        _show_figures(info, report)


def _reading(info: StudyInfo, result: StudyResult) -> Reading:
    """Start from what she chose on Compare."""
    if not result.labels:
        return Reading()
    if info.outcome_kind == "censored":
        return Reading(horizon=horizon_control(info.id, result.prognosis()))
    cases, key = result.dataset.cases, f"zero positive {info.id}"
    rule = threshold_control(result, result.comparison(st.session_state.get(key, False)), info.id)
    has_zero = result.dataset.schema.scale == "birads" and "incomplete" in cases and bool(cases["incomplete"].any())
    zero_positive = has_zero and st.toggle("Count category 0 as positive", key=key, persist_state="session")
    return Reading(rule, zero_positive, *chosen_sensitivities())


def _kept_report(info: StudyInfo, result: StudyResult, reading: Reading) -> Report:
    made_for, report = st.session_state.get("report", (None, None))
    if made_for != (info.id, info.name, reading):
        report = study_report(result, info.name, reading)
        st.session_state["report"] = (info.id, info.name, reading), report
    return report


def _offer_report(info: StudyInfo, result: StudyResult, reading: Reading) -> None:
    line = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    button = line.container(width="content")
    with_rows = line.checkbox(
        "List every patient's row",
        key=f"report rows {info.id}",
        disabled=len(result.dataset.cells) > MOST_ROWS,
        help=f"Adds each row's outcome and scores, for up to {MOST_ROWS:,} rows. It is then as private as the data.",
    )
    with button:
        download(
            "Download the report",
            f"{info.name} report{' with rows' * with_rows}.html",
            lambda: report_html(study_report(result, info.name, reading, with_rows)),
            item_id=info.id,
            type="primary",
        )
    st.caption(
        "One file that opens in any browser, and prints to PDF from there: a one-page summary, the cases, results, "
        "figures, methods, limitations and a TRIPOD+AI checklist."
    )


@st.fragment
def _show_figures(info: StudyInfo, report: Report) -> None:
    figures = {figure.name: figure for figure in report.figures}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Figure", figures, format_func=_title, key=f"figure of {info.id}")
        for kind in ("svg", "png"):
            make = partial(picture, figures[name].drawn, kind)
            download(kind.upper(), f"{name}.{kind}", make, item_id=info.id)
        download("All figures", f"{info.name} figures.zip", partial(figures_zip, report), item_id=info.id)
    st.image(svg_address(figures[name]), width=760, alt=figures[name].caption)
    st.caption(f"{plain(figures[name].caption)} Files are 170 mm wide, and a PNG has {DOTS_PER_INCH} dots per inch.")


def _title(name: str) -> str:
    return "ROC curves" if name == "roc" else name.replace("-", " ").capitalize()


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
