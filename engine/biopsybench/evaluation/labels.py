"""The names of metrics and readings, and what they mean in plain words."""

import re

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
_NUMBER = r"([\d.e-]+)"
_METRICS = {
    "auc": ("AUC", "The chance that a positive case scores above a negative one. Chance is 0.5, and perfect is 1."),
    f"partial_auc_{_NUMBER}": (
        "Partial AUC, sensitivity {}% and above",
        "The mean specificity over that range of sensitivity. Perfect is 1, and chance is near 0: 0.05 from 90% up.",
    ),
    f"partial_auc_{_NUMBER}_{_NUMBER}": (
        "Partial AUC, sensitivity {}% to {}%",
        "The mean specificity over that range of sensitivity. Perfect is 1.",
    ),
    f"specificity_at_{_NUMBER}": (
        "Specificity at {}% sensitivity",
        "Read off the curve, between thresholds if need be, so no real threshold may give it.",
    ),
    f"specificity_at_{_NUMBER}_achievable": (
        "Achievable specificity at {}% sensitivity",
        "The best of the real thresholds that reach this sensitivity.",
    ),
    "average_precision": ("Average precision", "The area under the precision–recall curve. Chance is the prevalence."),
    "brier": ("Brier score", "The mean squared gap between probability and outcome. Lower is better."),
    "calibration_slope": ("Calibration slope", "1 is ideal. Below 1, the probabilities are too extreme."),
    "calibration_intercept": ("Calibration intercept", "0 is ideal. Above 0, the probabilities are too low."),
    f"net_benefit_at_{_NUMBER}": (
        "Net benefit at a risk of {}",
        "True positives per case, less false positives weighed by the odds of that risk.",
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
    for pattern, (label, explanation) in _METRICS.items():
        if found := re.fullmatch(pattern, metric):
            return label.format(*found.groups()), explanation
    return metric.replace("_", " ").capitalize(), ""
