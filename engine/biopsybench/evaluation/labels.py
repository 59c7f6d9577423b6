"""The names of metrics and readings, and what they mean in plain words."""

import re

from biopsybench.evaluation.registry import registered_metrics

READINGS = {
    "cutoff": ("The reader alone", "The reader, flagging every case of this category or above."),
    "within": ("Within each category", "A model at its threshold, on the cases of this category."),
    "at_least": ("This category and above", "A model at its threshold, on the cases of this category or above."),
    "second_look": (
        "As a second look",
        "The reader's decision stands, except that the model may downgrade the chosen categories. "
        "Its threshold is chosen on those.",
    ),
}


def area_name(sensitivities: tuple[float, float]) -> str:
    low, high = sensitivities
    return f"partial_auc_{100 * low:g}" + ("" if high == 1 else f"_{100 * high:g}")


def specificity_name(target: float) -> str:
    return f"specificity_at_{100 * target:g}"


def is_interpolated(metric: str) -> bool:
    """Whether a metric reads the curve between real thresholds, where no reader works."""
    return metric.startswith(("partial_auc", "specificity_at")) and not metric.endswith("_achievable")


def metric_label(metric: str) -> str:
    return _describe(metric)[0]


def metric_help(metric: str) -> str:
    return _describe(metric)[1]


def _describe(metric: str) -> tuple[str, str]:
    if metric.endswith("_mcclish"):
        label = metric_label(metric.removesuffix("_mcclish"))
        return f"{label} (McClish)", "The partial AUC, rescaled so that chance is 0.5 and perfect is 1."
    labels = {pattern: words for metrics in registered_metrics() for pattern, words in metrics.labels.items()}
    for pattern, (label, explanation) in labels.items():
        if found := re.fullmatch(pattern, metric):
            return label.format(*found.groups()), explanation
    return metric.replace("_", " ").capitalize(), ""
