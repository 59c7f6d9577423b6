"""The steps of the demonstration. Each loads what it needs, so that the earlier ones need not wait for it."""

from functools import cache
from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from biopsybench.figures.categories import category_rates_figure
from biopsybench.figures.roc import roc_figure
from biopsybench.figures.tables import decisions_table
from biopsybench.figures.usefulness import outcomes_figure
from biopsybench.prose import COUNT, INTERVAL
from biopsybench.reports.demonstration.story import FOLDER, FROZEN, Story, shipped_story
from pages.widgets.answer_card import show_figures
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.pickers import remember
from pages.widgets.session import visitor, workspace
from pages.widgets.tables import show_table
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.frozen.model import FrozenModel


def _problem(story: Story) -> None:
    benign = story.prevalence.complement("benign").times(100)
    left, right = st.columns(2, gap="medium")
    left.markdown(
        f"**Of every 100 masses biopsied here, about {benign.text('.0f', INTERVAL)} were benign.** "
        "Each meant a needle or an operation, and days of waiting, for a woman without cancer."
    )
    left.markdown(
        "The radiologist gave each mass a BI-RADS category. Category 4 and above goes to biopsy, and 4 covers any "
        "risk from 2% to 95%. To send a woman home instead, her risk must be under 2%."
    )
    left.markdown("The models are given her age and the mass's shape, margin and density, but not the category.")
    with right:
        show(_figures()["rates"], "category-rates", about="How often each BI-RADS category was malignant")


@st.fragment
def _models(story: Story) -> None:
    target = st.segmented_control(
        "How many of the cancers must a model find?",
        story.decisions,
        default=next(iter(story.decisions)),
        required=True,
        key="home target",
    )
    show(_figures()[target], "spared-and-missed", about="What each model and the radiologist would spare and miss")
    table = decisions_table(pd.DataFrame(story.decisions[target]), story.words).iloc[:, :4]
    table["Model"] = [f"{name}: {story.titles[name]}" if name in story.titles else name for name in table["Model"]]
    show_table(table, "What each would spare and miss")
    st.caption("Brackets and whiskers are 95% intervals. Where they are wide, the data cannot tell the models apart.")
    with (curves := st.expander("The ROC curves, and which differences are clear", key="home roc", on_change="rerun")):
        if curves.open:
            show(_figures()["roc"], "roc", about="ROC curves of the models, with the radiologist's cut-offs")
            st.markdown("\n".join(f"- {plain(verdict)}" for verdict in story.verdicts))


def _second_look(story: Story) -> None:
    look = story.second_look
    st.markdown(
        f"A clinic would not hand over the decision. Suppose that the radiologist's stands, except that gp may send "
        f"a category {look.category} mass to follow-up. There were {look.lesions:,}, of which {look.cancers:,} were "
        "cancers."
    )
    with st.container(border=True):
        show_figures({"More benign biopsies spared": (look.spared, COUNT), "More cancers missed": (look.missed, COUNT)})
        st.caption(
            "Both are counted against the radiologist alone, on the same masses. The threshold is set to find as "
            f"large a share of the category {look.category} cancers as she finds of all."
        )


def _formula(story: Story) -> None:
    st.markdown(
        "This is all of gp. Nobody wrote it: it was bred from random formulas, by keeping those that fitted the "
        "cases best. You can check it by hand, and disagree with it."
    )
    with st.spinner("Loading the formula"):
        from pages.widgets.formula import show_formula

        show_formula(_frozen()[0].estimator, {"age": "years"})


@st.fragment
def _patient(story: Story) -> None:
    from pages.widgets.patient.view import show_patient

    st.markdown("Change a finding, and watch her risk. Nothing that you enter is kept.")
    show_patient(_frozen(), None, key="home patient", brief=True)


def _belief(story: Story) -> None:
    from pages.widgets.belief.example import live_example

    st.markdown(
        "If a needle is used after all, a cytologist reads the smear. A belief network weighs her clues one by one, "
        "and shows how each moved the diagnosis. Here are four of its ten: click what you would see."
    )
    live_example()


STEPS = {
    "What is the problem?": _problem,
    "How does each model stand beside the radiologist?": _models,
    "Could it be a second look at BI-RADS 4?": _second_look,
    "What is the formula?": _formula,
    "What would it say of one patient?": _patient,
    "And under the microscope?": _belief,
}


def show_ending(story: Story) -> None:
    st.header("Take it with you", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("This study's report", "demonstration-report.html", _report, type="primary")
        if visitor().has_workspace:
            if st.button("Explore a copy of this study", icon=":material/query_stats:"):
                _open_a_copy()
            st.page_link("pages/data.py", label="Run one on your own data", icon=":material/arrow_forward:")
        else:
            st.page_link("pages/account.py", label="Sign in to run your own", icon=":material/login:")
    st.caption(plain(f"Judged by {story.split}, with every model at its default settings. Data: {story.credit}"))


def _open_a_copy() -> None:
    from biopsybench.reports.demonstration.making import NAME, shipped_result

    result, mine = shipped_result(), workspace()
    dataset = mine.add_dataset(result.dataset)
    copies = [each.id for each in mine.studies(dataset_id=dataset, search=NAME) if each.study == result.study]
    study = copies[0] if copies else mine.add_result(dataset, result, NAME)
    remember("dataset", dataset)
    remember("study", study)
    st.switch_page("pages/compare.py", query_params={"study": study})


@cache
def _figures() -> dict[str, go.Figure]:
    story = shipped_story()
    decisions = {target: pd.DataFrame(columns) for target, columns in story.decisions.items()}
    return {
        "rates": category_rates_figure(pd.DataFrame(story.category_rates), story.words).update_layout(height=300),
        "roc": roc_figure(pd.DataFrame(story.roc), story.words, pd.DataFrame(story.reader_points)),
        **{target: outcomes_figure(table, story.words) for target, table in decisions.items()},
    }


@cache
def _frozen() -> list["FrozenModel"]:
    from biopsybench.frozen.format import from_bytes

    return [from_bytes((FOLDER / f"{label}.model.json").read_bytes()) for label in FROZEN]


@cache
def _report() -> bytes:
    from biopsybench.reports.demonstration.making import NAME, shipped_result
    from biopsybench.reports.rendering import report_html
    from biopsybench.reports.study import study_report

    return report_html(study_report(shipped_result(), NAME))
