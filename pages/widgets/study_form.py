"""The choices that make a study: models, their settings and how cases are held out."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from biopsybench.models.registry import model_entry, model_names
from biopsybench.prognosis.nodes import node_inputs
from biopsybench.studies.plan import MAX_FOLDS, MAX_REPEATS, MAX_SEED, ModelChoice, SplitPlan, Study
from biopsybench.tables.dataset import Dataset
from pages.widgets.model_settings import settings_form
from pages.widgets.text import plain

SUGGESTED = {"binary": ["gp", "dgp", "logistic"], "censored": ["cox", "survival_network", "gp"]}
SUGGESTED_FOR_IMAGES = ["single_stage", "two_stage", "logistic"]
SPLITS = {"folds": "Cross-validation", "holdout": "Hold-out", "date": "By date", "site": "Leave one site out"}
KEPT: dict[str, Any] = {"persist_state": "session"}


def study_form(dataset: Dataset, details: DeltaGenerator) -> Study | None:
    """Return the study that the controls describe, or None while no model is chosen.

    The settings that most people leave alone go into `details`.
    """
    outcome, key = dataset.outcome_kind, dataset.hash[:12]
    entries = {name: model_entry(name, outcome) for name in model_names(outcome)}
    entries = {name: entry for name, entry in entries.items() if not entry.unsuitable(dataset)}
    suggested = SUGGESTED_FOR_IMAGES if "single_stage" in entries else SUGGESTED[outcome]
    names = st.pills(
        "Models",
        entries,
        selection_mode="multi",
        default=[name for name in suggested if name in entries],
        format_func=lambda name: entries[name].title,
        key=f"models {key}",
        **KEPT,
    )
    if not names:
        st.info("Choose at least one model.")
        return None

    left, right = st.columns(2, vertical_alignment="bottom")
    main = left.selectbox(
        "Main model",
        names,
        format_func=lambda name: entries[name].title,
        help="The headline reports this one. Naming it before any result is known keeps the answer fair.",
        key=f"main model {key}",
        **KEPT,
    )
    with_paper = [name for name in names if "paper" in entries[name].presets]
    paper = bool(with_paper) and right.toggle(
        "Use the papers' settings",
        help=f"For {', '.join(with_paper)}. Otherwise each model has the best settings that we found.",
        key="paper settings",
        **KEPT,
    )

    nodes = node_inputs(dataset) if outcome == "censored" else []
    without_nodes = bool(nodes) and st.toggle(
        "Also train without the lymph-node count",
        help=f"Counting the nodes takes an operation. Each model gets a twin that lacks {plain(', '.join(nodes))}.",
        key=f"without nodes {key}",
        **KEPT,
    )

    with details.expander("How cases are held out"):
        split, seed = _split_plan(dataset, key)
    with details.expander("Inputs and tuning"):
        options = _inputs_and_tuning(dataset, key)
    choices = []
    for name in sorted(names, key=lambda name: name != main):
        entry = entries[name]
        with details.expander(f"Settings: {entry.title}"):
            st.caption(f"{plain(entry.description)} Source: {plain(entry.source)}")
            settings = settings_form(entry, "paper" if paper and name in with_paper else "default", f"{outcome} {name}")
        if cost := entry.cost(dataset, entry.resolve(settings)):
            st.warning(plain(cost))
        choices.append(ModelChoice(name=name, settings=settings, tune=options["tune"]))
    study = Study(models=tuple(choices), split=split, seed=seed, assessment_as_input=options["assessment"])
    return study.also_without(list(dict.fromkeys([*(nodes if without_nodes else []), *options["without"]])))


def _split_plan(dataset: Dataset, key: str) -> tuple[SplitPlan, int]:
    offered = [kind for kind in SPLITS if kind in ("folds", "holdout") or kind in dataset.cases]
    kind = st.segmented_control(
        "Plan",
        offered,
        default="folds",
        required=True,
        format_func=SPLITS.__getitem__,
        help="Splitting by date or by site is offered when a column has that role.",
        key=f"split {key}",
        **KEPT,
    )
    plan: dict[str, Any] = {"kind": kind}
    first, second, third = st.columns(3)
    if kind == "folds":
        plan["folds"] = first.number_input("Folds", 2, MAX_FOLDS, 10, key="folds", **KEPT)
    elif kind == "holdout":
        plan["test_share"] = first.number_input("Held out (%)", 5, 90, 30, step=5, key="held out", **KEPT) / 100
    elif kind == "date":
        dates = dataset.cases["date"].dropna()
        start, earliest, latest = (each.date() for each in (dates.quantile(0.7), dates.min(), dates.max()))
        plan["test_from"] = first.date_input("Test from", start, earliest, latest, key=f"test from {key}", **KEPT)
    plan["repeats"] = second.number_input("Repeats", 1, MAX_REPEATS, 1, key="repeats", **KEPT)
    seed = third.number_input("Seed", 0, MAX_SEED, 0, help="The same seed gives the same result.", key="seed", **KEPT)
    st.caption("Every model gets the same split, and all rows of one patient stay on one side of it.")
    return SplitPlan(**plan), seed


def _inputs_and_tuning(dataset: Dataset, key: str) -> dict[str, Any]:
    reader = plain(dataset.schema.words.reader)
    assessment = bool(dataset.with_role("assessment")) and st.toggle(
        f"Let the models see the {reader}'s assessment",
        help="It is an opinion about the outcome, so by default it is what the models are compared with.",
        key=f"assessment as input {key}",
        **KEPT,
    )
    tune = st.toggle(
        "Tune each model by nested cross-validation",
        help="Settings are chosen inside each training fold. It takes 10 to 30 times as long.",
        key="tune",
        **KEPT,
    )
    without = st.multiselect(
        "Train each model a second time without these inputs",
        [column.name for column in dataset.with_role("input")],
        help="The paired difference then shows how much those inputs add.",
        key=f"without {key}",
        **KEPT,
    )
    return {"assessment": assessment, "tune": tune, "without": without}
