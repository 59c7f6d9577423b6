"""How a binary outcome's thresholds and statistics were worked out, in words fit for a paper."""

from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.panel import THRESHOLD_FOLDS
from biopsybench.evaluation.rule import SENSITIVITY_WITHOUT_READER, Rule
from biopsybench.prose import listing, percent
from biopsybench.reports.reading import Reading


def thresholds(comparison: Comparison, rule: Rule) -> str:
    words = comparison.words
    stated = {model: value for model in comparison.models if (value := rule.threshold_for(model)) is not None}
    sentences = ["A case was flagged when its score was at or above the threshold."]
    if stated:
        values = listing((f"{value:.4g} for {model}" for model, value in stated.items()), 20)
        when = "picked while looking at these results, and so exploratory" if rule.exploratory else "stated beforehand"
        sentences.append(f"The threshold was {when}: {values}.")
    if chosen := [model for model in comparison.models if model not in stated]:
        target = f"a sensitivity of {percent(rule.sensitivity or SENSITIVITY_WITHOUT_READER)}"
        if comparison.reader and rule.sensitivity is None:
            target = f"the {words.reader}'s own sensitivity"
        whose = f"For {listing(chosen, 20)}, each" if stated else "Each"
        sentences.append(f"{whose} fold took the threshold that reached {target} on the other folds' scores.")
        if not all(map(comparison.cross_validated, chosen)):
            sentences.append(f"The scored cases were dealt into {THRESHOLD_FOLDS} seeded folds for this alone.")
        sentences.append("Intervals at such a threshold come from a bootstrap that chooses it again in every draw.")
    if comparison.reader:
        sentences.append(f"The {words.reader} flagged category {comparison.assessment.cutoff} and above.")
    if stated or comparison.reader:
        widened = f", widened because some patients have several {words.units}" * comparison.clustered
        sentences.append(f"Shares at a fixed cut-off have exact (Clopper–Pearson) intervals{widened}.")
    return " ".join(sentences)


def statistics(comparison: Comparison, reading: Reading, downgrade: tuple[str, ...]) -> str:
    words, (low, high) = comparison.words, reading.sensitivities
    sentences = [
        f"Discrimination was measured on the pooled scores by the AUC, the partial AUC over sensitivities of "
        f"{percent(low)} to {percent(high)}, and the specificity at a sensitivity of {percent(reading.target)}."
    ]
    if comparison.has_views:
        sentences.append(f"The rows of one {words.unit} were given their mean score, and counted once.")
    if comparison.repeats > 1:
        sentences.append(f"Each measure is the mean over {comparison.repeats} repeats.")
    drawn = "patients" if comparison.clustered else words.units
    bootstrap = (
        f"a percentile bootstrap of {comparison.draws.count:,} draws of {drawn}, "
        "the same for every model, widened where few cases decide a limit"
    )
    if comparison.repeats == 1 and not comparison.clustered:
        sentences.append(f"The AUC's 95% intervals and paired tests are DeLong's. The others come from {bootstrap}.")
    else:
        sentences.append(f"The 95% intervals and paired tests come from {bootstrap}.")
    if len(comparison.names) > 1:
        sentences.append("P-values were adjusted by Holm's method within each measure.")
    if comparison.probabilities:
        sentences.append(
            "Probabilities were also judged by the Brier score, the calibration slope and intercept, and net benefit."
        )
    if comparison.reader:
        sentences.append(
            f"Differences from the {words.reader} in sensitivity and specificity are paired, with a "
            f"non-inferiority margin of {100 * reading.margin:g} points."
        )
    if downgrade:
        sentences.append(
            f"In a second look, the {words.reader}'s decision stood, except that a model could clear "
            f"{words.units} of category {' or '.join(downgrade)}."
        )
    if comparison.reader and reading.zero_positive:
        sentences.append("Category 0 counted as flagged.")
    return " ".join(sentences)
