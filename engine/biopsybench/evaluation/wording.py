"""Sentences about paired differences, and the pieces that other sentences share."""

from math import isnan
from typing import Any

from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.labels import is_interpolated, metric_label
from biopsybench.evaluation.metrics import pairs
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.rule import HIGH_SENSITIVITIES, PUBLISHED_SENSITIVITY
from biopsybench.prose import INTERVAL, capital, counted, p_text, percent, uncapital

LEVEL = 0.05


def called(panel: Panel, name: str) -> str:
    return f"the {panel.words.reader}" if name == panel.reader else name


def opening(panel: Panel, sentence: str) -> str:
    """Begin a sentence with whom it is about, where the cases were selected."""
    if panel.schema.selection != "biopsied" or panel.words.endpoint:
        return capital(sentence)
    return f"Among {panel.words.units} sent to {panel.words.procedure}, {sentence}"


def may_rank_reader(panel: Panel) -> bool:
    """Whether the reader's figures are her own, and not products of which cases she sent on."""
    return panel.schema.selection == "all_assessed"


def verdicts(
    panel: Panel,
    metric: str = "auc",
    sensitivities: tuple[float, float] = HIGH_SENSITIVITIES,
    target: float = PUBLISHED_SENSITIVITY,
    model: str | None = None,
) -> list[str]:
    """Return a sentence for each pair, or for those with `model`. Only Holm's p-value earns the word "better"."""
    table = pairs(panel, sensitivities, target)
    table = table[table["metric"] == metric]
    if model:
        table = table[(table["model_a"] == model) | (table["model_b"] == model)]
    if is_interpolated(metric):
        table = table[(table["model_a"] != panel.reader) & (table["model_b"] != panel.reader)]
    return [_verdict(panel, row) for row in table.itertuples()]


def _verdict(panel: Panel, row: Any) -> str:
    label = metric_label(row.metric)
    label = label if label.startswith(("AUC", "Brier")) else uncapital(label)
    a, b, gap = row.model_a, row.model_b, Estimate("", row.difference, row.lower, row.upper)
    if isnan(row.p_adjusted):
        return f"The {label} of {called(panel, a)} and {called(panel, b)} cannot be compared on the cases they share."
    if row.p_adjusted < LEVEL and (gap.value < 0) != (row.metric == "brier"):
        a, b, gap = b, a, gap.times(-1)
    first, second = called(panel, a), called(panel, b)
    figures = f"{gap.text('+.3f', INTERVAL)}, {p_text(row.p_adjusted)}"
    if row.p_adjusted >= LEVEL:
        return f"There is no clear difference in {label} between {first} and {second}: {figures}."
    if panel.reader in (a, b) and not may_rank_reader(panel):
        return (
            f"On these cases, the {label} of {first} is above that of {second}: {figures}. "
            f"That does not rank them, because the {panel.words.reader}'s figures depend on how the cases were chosen."
        )
    return f"In {label}, {first} is better than {second}: {figures}."


def against_reader(panel: Panel, row: Any, margin: float, second_look: bool) -> str:
    """Return the sentence for a row of `reader.against_reader` or `reader.second_look`."""
    reader = f"the {panel.words.reader}"
    if isnan(row.difference):
        return f"There are no cases on which to compare the {row.measure} of {row.model} with {reader}'s."
    ours, hers = percent(row.model_value), percent(row.reader_value)
    figures = f"the {row.measure} of {row.model} is {ours}, and {reader}'s is {hers}"
    if second_look:
        figures = f"a second look by {row.model} takes {reader}'s {row.measure} from {hers} to {ours}"
    gap = Estimate("", row.difference, row.lower, row.upper).times(100)
    sentence = opening(panel, f"{figures}: a difference of {gap.value:+.1f} points{gap.brackets('+.1f', INTERVAL)}.")
    # A second look only downgrades, so it cannot lose specificity.
    if isnan(row.lower) or (second_look and row.measure == "specificity"):
        return sentence
    loss = f"A loss of more than {counted(100 * margin, 'point', 'points')}"
    if row.non_inferior:
        return f"{sentence} {loss} is ruled out, so it is non-inferior at that margin."
    return f"{sentence} {loss} is not ruled out, so non-inferiority is not shown."
