"""Each kind of model's own view of its fit on all cases."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from biopsybench.figures.explanations import effect_figure, ratio_figure
from biopsybench.figures.tables import estimates
from biopsybench.figures.tree import screens, tree_figure
from biopsybench.prognosis.years import COLUMNS, USUAL_HORIZON, years_text
from biopsybench.prose import capital, counted, listing
from biopsybench.studies import explanations
from biopsybench.studies.results import StudyResult
from biopsybench.tables.export import to_csv
from pages.widgets.case_views import show_case_on_densities, show_similar_cases
from pages.widgets.charts import show
from pages.widgets.downloads import download
from pages.widgets.tables import show_table
from pages.widgets.text import plain

MOST_RATIOS = 25
MOST_SINGLE_FACTORS = 12
BEST_COMBINATIONS = 5
PERCENT = st.column_config.NumberColumn(format="%.1f%%")


def show_view(result: StudyResult, label: str, study_id: str) -> None:
    """Show the model's own view. One that has none, and any prognosis, shows how its risk follows an input."""
    name = result.study.choice(label).name
    model: Any = result.fitted(label)
    if name in VIEWS:
        VIEWS[name](result, label, model, study_id)
    if result.dataset.outcome_kind == "censored":
        if name != "kaplan_meier" and (years := min(USUAL_HORIZON, len(model.cohort) - 1)):
            _effect(result, label, model, study_id, years)
    elif name not in VIEWS and not result.shuffled_scores(label).empty:
        _effect(result, label, model, study_id)


def show_choices(title: str, counts: pd.Series) -> None:
    st.dataframe(pd.DataFrame({title: counts.index, "Training folds": counts.to_numpy()}), hide_index=True)


def _odds_ratios(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    words = result.dataset.schema.words
    st.header("How does each input change the odds?", anchor=False)
    st.write(
        f"Right of the dotted line, a change makes a {plain(words.positive)} outcome likelier, "
        "with the other inputs held the same. An odds ratio of 2 doubles the odds."
    )
    note = "The ridge penalty pulls each ratio a little towards 1."
    _ratios(model.odds_ratios(), "odds", words.positive_noun, note, label, study_id)


def _hazard_ratios(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    endpoint = result.dataset.schema.words.endpoint
    st.header("How does each input change the hazard?", anchor=False)
    st.write(
        f"Right of the dotted line, a change goes with earlier {plain(endpoint)}, with the other inputs held the same. "
        "A hazard ratio of 2 doubles the rate at every moment."
    )
    note = "A treatment's ratio also reflects who was given it."
    _ratios(model.hazard_ratios(), "hazard", endpoint, note, label, study_id)


def _ratios(ratios: pd.DataFrame, kind: str, outcome: str, note: str, label: str, study_id: str) -> None:
    column, title = f"{kind}_ratio", f"{capital(kind)} ratio"
    known = ratios.dropna(subset=column)
    if len(known) < len(ratios):
        st.info(
            f"The data give no ratio for {plain(listing(ratios.drop(known.index)['input'].unique()))}, or for some of "
            "their levels. Either other inputs say the same, or too few cases differ."
        )
    elif ratios.empty:
        st.info(f"No input varies, so there are no {kind} ratios.")
    if known.empty:
        return
    strongest = known.loc[np.log(known[column]).abs().nlargest(MOST_RATIOS).index.sort_values()]
    show(
        ratio_figure(strongest, column, label, f"{title} for {outcome}"),
        f"{kind}-ratios",
        about=f"{title} of each input",
    )
    left_out = f"These are the {MOST_RATIOS} strongest of {len(known)}. " * (len(known) > MOST_RATIOS)
    st.caption(f"{left_out}Lines are 95% intervals. {note}")
    with st.expander("As a table"):
        shown = {"Change": strongest["change"], title: estimates(strongest, column, ".2f")}
        show_table(pd.DataFrame(shown), f"{title}s")
    download(f"{title}s (CSV)", f"{kind}-ratios.csv", lambda: to_csv(ratios), item_id=study_id)


def _tree(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    st.header("Which questions does the tree ask?", anchor=False)
    outline, paths, words = model.outline(), model.paths(), result.dataset.schema.words
    st.write(
        "Follow a case from left to right. Each box gives the share of its training cases "
        f"that were {plain(words.positive)}, and their number."
    )
    tops, top = screens(outline), 0
    if len(tops) > 1:
        top = st.selectbox(
            "Open a branch that ends in ⋯",
            tops,
            format_func=lambda node: paths[node] or "The top of the tree",
            key=f"branch {study_id} {label}",
        )
    show(tree_figure(outline, tops[top], words), "tree", about="The decision tree")
    rules = (
        pd.DataFrame(outline).assign(rule=paths).query("question == '' and cases > 0")[["rule", "cases", "positives"]]
    )
    st.caption(
        f"The whole tree has {counted(len(rules), 'leaf', 'leaves')}. "
        "A case with a missing answer is shared among the branches."
    )
    download("Every rule (CSV)", "tree-rules.csv", lambda: to_csv(rules), item_id=study_id)


def _pick_case(result: StudyResult, label: str, study_id: str, columns: list[str] | None = None) -> pd.DataFrame:
    inputs, words = explanations.inputs_seen(result, label), result.dataset.schema.words
    first, last = int(inputs.index.min()), int(inputs.index.max())
    row = st.number_input("Row of the file", first, last, key=f"explained row {study_id}", width=200)
    if row not in inputs.index:
        st.info(f"Row {row} was left out of this dataset. Choose another.")
        st.stop()
    outcome = words.positive if result.dataset.cases.loc[row, "truth"] else words.negative
    case = inputs.loc[[row]]
    st.dataframe(case[columns or case.columns].rename_axis("Row"), placeholder="")
    st.caption(f"This case was {plain(outcome)}.")
    return case


def _similar_cases(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    st.header("Which stored cases is a case most like?", anchor=False)
    case, patients = _pick_case(result, label, study_id), result.dataset.cases["patient"]
    her_own = (patients == patients[case.index[0]]).to_numpy()
    show_similar_cases(model, case, result.dataset.schema.words, patients.index, her_own)
    st.caption("This patient's own rows are left out of the vote.")


def _planes(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    st.header("Where does a case lie between the two outcomes?", anchor=False)
    show_case_on_densities(model, _pick_case(result, label, study_id, model.inputs_), result.dataset.schema.words)
    st.subheader("The plane" if len(model.planes_) == 1 else "The planes", anchor=False)
    st.write("A case's distance is the sum of each input times its weight, plus the constant.")
    weights = {
        f"Plane {place + 1}": pd.concat([model.coefficients(place), pd.Series({"Constant": -plane["gamma"]})])
        for place, plane in enumerate(model.planes_)
    }
    shown = pd.DataFrame(weights).map("{:z.6g}".format).rename_axis("Input").reset_index()
    show_table(shown, "The weights")
    if model.search != "none":
        _inputs_by_fold(result, label)


def _risk_factors(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    st.header("Which risk factors tell the most, alone and together?", anchor=False)
    table, words = explanations.risk_factor_table(model, result.dataset.cases["patient"]), result.dataset.schema.words
    st.write(f"On all the cases, the search chose **{plain(table['factors'][0])}**.")
    for title, part in (
        ("Single risk factors", table[table["size"] == 1][:MOST_SINGLE_FACTORS]),
        ("Best combinations", table[table["size"] > 1][:BEST_COMBINATIONS]),
    ):
        if len(part):
            shown = {"Risk factors": part["factors"].tolist()}
            for name in ("sensitivity", "specificity", "accuracy"):
                shown[name.capitalize()] = estimates(part, name, ".0%")
            st.subheader(title, anchor=False)
            show_table(pd.DataFrame(shown), title)
    st.caption(
        f"Best first, by the likelihood of held-out cases. A case is called {plain(words.positive)} if its risk is "
        "above the overall risk; brackets hold 95% intervals. The best of many trials looks a little better than it "
        "is, so take the model's own figures from Compare."
    )
    download("Every trial (CSV)", "risk-factors.csv", lambda: to_csv(table), item_id=study_id)
    _inputs_by_fold(result, label)
    st.subheader("The fitted table of risks", anchor=False)
    risks = (100 * model.risk_table().sort_values("share", ascending=False)).set_axis(
        ["Share of the cases", "Risk"], axis=1
    )
    st.dataframe(risks, column_config=dict.fromkeys(risks, PERCENT))


def _inputs_by_fold(result: StudyResult, label: str) -> None:
    st.subheader("Did every fold choose the same inputs?", anchor=False)
    st.write("Each training fold made its own search, without seeing its test cases.")
    show_choices("Inputs chosen", explanations.chosen_inputs(result, label))


def _formula(result: StudyResult, label: str, model: Any, study_id: str) -> None:
    from pages.widgets.formula import show_formula

    st.header("What is its formula?", anchor=False)
    show_formula(model, {column.name: column.unit for column in result.dataset.schema.columns})
    st.page_link("pages/formula.py", label="Explore the formula", icon=":material/arrow_forward:")


def _effect(result: StudyResult, label: str, model: Any, study_id: str, years: int = 0) -> None:
    words = result.dataset.schema.words
    st.header("How does its risk follow one input?", anchor=False)
    name = st.selectbox("Input", [each.name for each in model.encoding_.inputs], key=f"effect {study_id} {label}")
    with st.spinner("Scoring the cases with each value"):
        effect = explanations.input_effect(result, label, name, column=COLUMNS[years - 1] if years else "score")
    figure = effect_figure(1 - effect if years else effect, label, words)
    show(
        figure.update_yaxes(title_text=f"Mean risk within {years_text(years)}") if years else figure,
        "effect",
        about="The mean risk at each value of the input",
    )
    st.caption(
        f"The model's mean risk of {plain(words.endpoint or words.positive_noun)} if every case had this value and "
        "kept its other inputs. It shows no cause."
    )


VIEWS: dict[str, Callable[[StudyResult, str, Any, str], None]] = {
    "gp": _formula,
    "dgp": _formula,
    "logistic": _odds_ratios,
    "cox": _hazard_ratios,
    "c45": _tree,
    "cbr": _similar_cases,
    "msmt": _planes,
    "entropy_network": _risk_factors,
}
