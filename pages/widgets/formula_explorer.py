"""The parts of the Formula page: the answer, the pick from the front, and a tab for each further question."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import pandas as pd
import streamlit as st

from biopsybench.evolution.exports import as_latex, as_python
from biopsybench.evolution.spreadsheet import HOW_TO_FILL, as_spreadsheet, as_workbook, what_to_enter
from biopsybench.figures import formulas
from biopsybench.figures.explanations import effect_figure
from biopsybench.prose import INTERVAL, counted, listing
from biopsybench.studies.explanations import input_effect
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.starting import start_and_watch
from pages.widgets.tables import show_table
from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel
    from biopsybench.store.studies import StudyInfo
    from biopsybench.studies.results import StudyResult

MOST_DRAWN_NODES = 200
MOST_CURVES = 8


@dataclass(frozen=True)
class Explored:
    info: "StudyInfo"
    result: "StudyResult"
    label: str
    model: "FormulaModel"
    """The final fit, or the user's pick from its front."""

    @property
    def is_pick(self) -> bool:
        return self.model is not self.result.fitted(self.label)


def pick_from_front(info: "StudyInfo", result: "StudyResult", label: str) -> Explored:
    fitted = cast("FormulaModel", result.fitted(label))
    sizes = [formula.size for formula in fitted.front]
    if len(sizes) < 2:
        return Explored(info, result, label, fitted)
    st.header("Would a shorter formula do?", anchor=False)
    key = f"formula size {info.id} {label}"
    size = st.select_slider("Size of the formula, in nodes", sizes, fitted.size_, key=key, persist_state="session")
    show(formulas.front_figure(fitted, size, label), "front", about="Size against accuracy")
    st.caption(
        "The best formula found at each size. A node is one input, number or operation. The chart uses the training "
        "cases alone, so it flatters every formula, and the longer ones most. The search ranks by its own fitness, so "
        "the line can dip."
    )
    explored = Explored(info, result, label, fitted if size == fitted.size_ else fitted.picked(size))
    if explored.is_pick and st.button(f"Evaluate {size} nodes as one more model", type="primary"):
        _evaluate_pick(explored, size)
    return explored


def _evaluate_pick(explored: Explored, size: int) -> None:
    """Train on the same folds with the same seed, where each fold picks from its own front."""
    study, choice = explored.result.study, explored.result.study.choice(explored.label)
    pick = choice.model_copy(
        update={"label": f"{choice.label} at {size} nodes", "settings": {**choice.settings, "pick_size": size}}
    )
    both = study.model_copy(update={"models": (choice, pick)})
    start_and_watch(explored.info.dataset_id, both, f"{pick.label}: {explored.info.name}")


def show_answer(explored: Explored) -> None:
    model, used = explored.model, explored.model.inputs_used()
    if not used:
        st.subheader("This formula uses no input, so it gives every case the same risk.", anchor=False)
    else:
        named = f": {listing(used)}" if len(used) <= MOST_CURVES else ""
        subject = f"A bag of {model.bag} formulas" if model.bag > 1 else f"A formula of {counted(model.size_, 'node')}"
        st.subheader(plain(f"{subject}, using {len(used)} of the {model.n_features_in_} inputs{named}."), anchor=False)
    if explored.is_pick:
        st.info("This is your pick. It has not been tested on unseen cases until you evaluate it, below.")
        return
    if model.hazard_:
        who, measure, held_out = "patients", "a concordance", explored.result.prognosis().estimate(explored.label)
    else:
        with st.spinner("Working out the interval"):
            who, measure, held_out = "cases", "an AUC", explored.result.comparison().auc(explored.label)
    st.write(
        f"On {who} that they never saw, formulas evolved in this way had {measure} of "
        f"**{held_out.text('.3f', INTERVAL)}**, where 0.5 is chance and 1 is perfect. "
        f"This one was evolved on all the {who}."
    )


def _tree(explored: Explored) -> None:
    members = explored.model.formulas
    place = st.number_input("Formula of the bag", 1, len(members)) if len(members) > 1 else 1
    formula = members[place - 1]
    if formula.size > MOST_DRAWN_NODES:
        st.info(f"A tree of {formula.size:,} nodes is too large to draw. Pick one of at most {MOST_DRAWN_NODES}.")
        return
    figure = formulas.formula_tree_figure(formula, explored.model.encoding_.features, explored.label)
    show(figure, "formula-tree", about="The formula as a tree")
    st.caption(
        "Each circle combines the branches to its right, from the top down. "
        "“if” gives its second branch when its first is above 0, and otherwise its third."
    )


def _effects(explored: Explored) -> None:
    names = explored.model.inputs_used()
    if not names:
        st.info("No input has any effect on this formula.")
        return
    if len(names) > MOST_CURVES:
        names = st.multiselect("Inputs", names, names[:MOST_CURVES], max_selections=MOST_CURVES)
    columns = st.columns(2)
    for place, name in enumerate(names):
        effect = input_effect(explored.result, explored.label, name, explored.model)
        figure = effect_figure(effect, explored.label, explored.result.dataset.schema.words).update_layout(height=270)
        if explored.model.hazard_:
            figure.update_yaxes(title_text="Mean log hazard ratio", autorange=True, tickformat="")
            figure.update_traces(hovertemplate="%{x}: %{y:.2f}<extra></extra>")
        with columns[place % 2]:
            show(figure, f"effect-{place}", about=f"The effect of input {place + 1}")
    st.caption(
        "The formula's mean prediction if every case had this value and kept its other inputs. It shows no cause."
    )


def _stability(explored: Explored) -> None:
    notes = explored.result.fold_notes(explored.label)
    use = formulas.input_use(notes, [each.name for each in explored.model.encoding_.inputs])
    always = [name for name, count in use if count == len(notes)]
    st.write(
        f"Each of the study's {len(notes)} training folds evolved its own formula, from its own seed. "
        + (plain(f"Every one uses {listing(always)}.") if always else "No input is in every one.")
    )
    show(formulas.input_use_figure(use, len(notes), explored.label), "input-use", about="How often each input is used")
    st.caption("Inputs that carry the same information take turns. Train with more repeats to see more seeds.")
    with st.expander("Each fold's formula"):
        table = pd.DataFrame(
            {"Nodes": [each["size"] for each in notes], "Formula": [each["formula"] for each in notes]}
        )
        st.dataframe(table, hide_index=True)


def _evolution(explored: Explored) -> None:
    model = explored.model
    moved = f", with {counted(len(model.migrations_), 'migration')} between {len(model.history_)} islands"
    last = " The chart shows the search for the bag's last formula." * (model.bag > 1)
    st.write(f"The search bred {model.evaluations_:,} programs{moved * bool(model.migrations_)}.{last}")
    show(formulas.evolution_figure(model, explored.label), "evolution", about="Fitness, size and diversity over time")
    st.caption(
        "Fitness is measured on the training cases, less the price of the nodes: 0 is no better than ignoring the "
        "inputs, and 1 is perfect. A level line means that the search has settled."
    )


def _exports(explored: Explored) -> None:
    st.write("Each export gives the model's own scores, and handles missing values and division by zero as it does.")
    if explored.model.hazard_:
        st.write("The score is a log hazard ratio, not a probability: above 0 is a higher risk than the cohort's.")
    kind = st.segmented_control("Format", ["Spreadsheet", "Python", "LaTeX"], default="Spreadsheet", required=True)
    if kind == "Spreadsheet":
        _spreadsheet(explored)
        return
    filename, export = {"Python": ("formula.py", as_python), "LaTeX": ("formula.tex", as_latex)}[kind]
    text = export(explored.model)
    download(f"Download {filename}", filename, text.encode, item_id=explored.info.id)
    st.code(text, language=kind.lower(), wrap_lines=True, height=260)


def _spreadsheet(explored: Explored) -> None:
    model = explored.model
    download("Download formula.xlsx", "formula.xlsx", lambda: as_workbook(model), item_id=explored.info.id)
    st.write(HOW_TO_FILL)
    show_table(pd.DataFrame(what_to_enter(model), columns=["Cell", "Input", "Holds"]), "Where each input goes")
    sheet = as_spreadsheet(model)
    cells = list(sheet.formulas)
    with st.expander("Or paste it into a sheet of your own"):
        st.write(f"Paste this into {cells[0]}, and read the score in {cells[-1]}.")
        st.code(sheet.row, language=None, wrap_lines=True, height=260)


@st.fragment
def show_tabs(explored: Explored) -> None:
    sections = {
        "Each input's effect": _effects,
        "Tree": _tree,
        "Over folds and seeds": _stability,
        "Evolution": _evolution,
        "Export": _exports,
    }
    for tab, section in zip(
        st.tabs(list(sections), key="formula tab", on_change="rerun"), sections.values(), strict=True
    ):
        if tab.open:
            with tab:
                section(explored)
