"""The control that says where scores become decisions."""

from functools import partial

import streamlit as st

from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.rule import PUBLISHED_SENSITIVITY, SENSITIVITY_WITHOUT_READER, Rule
from biopsybench.studies.results import StudyResult
from pages.widgets.text import plain


def threshold_control(result: StudyResult, comparison: Comparison, key: str) -> Rule:
    planned, words = result.rule, comparison.words
    usual = f"As many as the {words.reader}" if comparison.reader else f"{SENSITIVITY_WITHOUT_READER:.0%}"
    options = {"stated": "The threshold fixed beforehand"} if planned.threshold is not None else {}
    options |= {"usual": usual, "paper": f"{PUBLISHED_SENSITIVITY:.0%} of them"}
    options |= {"target": "Another share", "dragged": "Drag the threshold"}
    chosen = st.segmented_control(
        f"How many of the {plain(words.positive_plural)} must a model find?",
        options,
        default=next(iter(options)),
        required=True,
        format_func=lambda option: plain(options[option]),
        help="The target sensitivity. Each fold takes the threshold that reaches it on the other folds. "
        "Published studies usually ask for 95%.",
        key=f"rule {key}",
        persist_state="session",
    )
    match chosen:
        case "stated":
            return planned
        case "paper":
            return Rule(sensitivity=PUBLISHED_SENSITIVITY)
        case "target":
            share = st.slider(
                "Target sensitivity", 50.0, 100.0, 90.0, 0.5, "%g%%", key="target", persist_state="session"
            )
            return Rule(sensitivity=share / 100)
        case "dragged":
            return Rule(threshold=_dragged(comparison, key), exploratory=True)
    return Rule()


def _dragged(comparison: Comparison, key: str) -> dict[str, float]:
    """Probabilities share one slider. Any other score has a scale, and so a slider, of its own."""
    thresholds, slider = {}, partial(st.slider, persist_state="session")
    if models := list(comparison.probabilities):
        start = round(100 * comparison.threshold(Rule(), models[0]) * 2) / 2
        risk = slider("Flag a risk of at least", 0.0, 100.0, start, 0.5, "%g%%", key=f"risk {key}")
        thresholds = dict.fromkeys(models, risk / 100)
    for model in [each for each in comparison.models if each not in thresholds]:
        scores = comparison.scores(model).values
        low, high = float(scores.min()), float(scores.max())
        if low < high:
            start = min(max(float(comparison.threshold(Rule(), model)), low), high)
            label = f"Flag a {plain(model)} score of at least"
            # An added study may bring the same label with another range, which a kept value could lie outside.
            own = f"{model} {low} {high} {key}"
            thresholds[model] = slider(label, low, high, start, (high - low) / 200, "%.4g", key=own)
    return thresholds
