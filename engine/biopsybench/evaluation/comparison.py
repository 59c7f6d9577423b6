"""Everything that can be said about a table of predictions."""

from biopsybench.evaluation import files, headline, metrics, notes, operating, reader, wording
from biopsybench.evaluation.panel import Panel


class Comparison(Panel):
    """The tables, curves and sentences that pages, reports and the command line show.

    Keep one for as long as its predictions are in use: it sorts each model's scores once, and remembers recent
    results. With `intervals=False` a method skips the bootstrap, and leaves limits and p-values NaN.
    """

    headline = headline.headline
    decisions = operating.decisions
    threshold = operating.threshold
    notes = notes.notes

    pairs = metrics.pairs
    metrics = metrics.metrics
    verdicts = wording.verdicts

    birads = reader.birads
    reader_points = reader.reader_points
    against_reader = reader.against_reader
    second_look = reader.second_look
    reclassification = reader.reclassification

    predictions = files.predictions
    files = files.files
