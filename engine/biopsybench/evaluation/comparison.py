"""Everything that can be said about a table of predictions."""

from biopsybench.evaluation import audit, curves, operating, usefulness, wording
from biopsybench.evaluation import reader as readings
from biopsybench.evaluation.calibration import calibration, risk_distribution
from biopsybench.evaluation.cases import cases, disagreements
from biopsybench.evaluation.files import files, predictions
from biopsybench.evaluation.headline import headline
from biopsybench.evaluation.metrics import auc, metrics, pairs
from biopsybench.evaluation.notes import notes
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.subgroups import sites, subgroups


class Comparison(Panel):
    """The tables, curves and sentences that pages, reports and the command line show.

    Keep one for as long as its predictions are in use: it sorts each model's scores once, and remembers recent
    results. With `intervals=False` a method skips the bootstrap, and leaves limits and p-values NaN.
    """

    headline = headline
    decisions = operating.decisions
    threshold = operating.threshold
    notes = notes

    metrics = metrics
    auc = auc
    pairs = pairs
    verdicts = wording.verdicts

    birads = readings.birads
    reader_points = readings.reader_points
    against_reader = readings.against_reader
    second_look = readings.second_look
    second_look_counts = readings.second_look_counts
    reclassification = readings.reclassification
    category_rates = audit.category_rates
    category_note = audit.category_note
    cytology_audit = audit.cytology_audit

    roc = curves.roc
    roc_band = curves.roc_band
    precision_recall = curves.precision_recall
    prevalence = curves.prevalence
    calibration = calibration
    risk_distribution = risk_distribution
    decision_curve = usefulness.decision_curve
    at_prevalence = usefulness.at_prevalence

    subgroups = subgroups
    sites = sites
    cases = cases
    disagreements = disagreements

    predictions = predictions
    files = files
