"""The reader's categories beside what they are meant to mean."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.categories import EXPECTED
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import share
from biopsybench.evaluation.panel import Panel


def category_rates(panel: Panel) -> pd.DataFrame:
    """Return each category's observed rate. It is "above" or "below" only if its whole interval is."""
    rows = []
    for code, category in enumerate(panel.assessment.categories):
        inside = panel.assessment.codes == code
        rate, (low, high) = _share(panel, "rate", panel.truth, inside), EXPECTED.get(category, (np.nan, np.nan))
        verdict = "above" if rate.lower > high else "below" if rate.upper < low else "within"
        if verdict == "within" and not low <= rate.value <= high:
            verdict = "" if np.isnan(low + rate.value) else "unclear"
        counts = {"category": category, "n": rate.n, "positives": int(np.count_nonzero(inside & panel.truth))}
        rows.append(counts | rate.columns() | {"expected_lower": low, "expected_upper": high, "verdict": verdict})
    return pd.DataFrame(rows)


def category_note(panel: Panel) -> str:
    words, cutoff = panel.words, panel.assessment.cutoff
    if panel.schema.selection == "all_assessed":
        return (
            f"These are all the assessed {words.units}, with follow-up, so each rate speaks for its category. "
            f"Short follow-up misses {words.positive_plural}, and lowers the rates below category {cutoff}."
        )
    cause = f"These are only {words.units} sent to {words.procedure}. Those"
    if panel.schema.selection == "unknown":
        cause = f"It is not known how these {words.units} were chosen. If all went to {words.procedure}, those"
    return (
        f"{cause} below category {cutoff} went there for some other reason, so their rates are higher than in a "
        f"clinic, and are no audit of the {words.reader}."
    )


def cytology_audit(panel: Panel) -> pd.DataFrame:
    """Return the quality measures of breast cytology. Inadequate smears (C1) count in every denominator."""
    assessment, words, ill = panel.assessment, panel.words, panel.truth
    if panel.schema.scale != "fnac":
        raise InputError("The cytology audit needs an assessment in the categories C1 to C5.")
    grade = np.where(assessment.incomplete, 1, np.append(assessment.ranks, 0)[assessment.codes])
    smears, well = grade > 0, f"{words.negative} {words.units}"
    of_ill, of_well = (f"all {words.positive_plural}", smears & ill), (f"all {well}", smears & ~ill)
    of_all = (f"all {words.units}", smears)
    measures = [
        ("Absolute sensitivity", "C5", grade == 5, of_ill),
        ("Complete sensitivity", "C3 to C5", grade >= 3, of_ill),
        ("Specificity", "C2", grade == 2, of_well),
        *((f"PPV of C{each}", words.positive.capitalize(), ill, (f"all C{each}", grade == each)) for each in (3, 4, 5)),
        ("False-negative rate", "C2", grade == 2, of_ill),
        ("False-positive rate", "C5", grade == 5, of_well),
        ("Inadequate rate", "C1", grade == 1, of_all),
        (f"Inadequate rate in {words.positive_plural}", "C1", grade == 1, of_ill),
        ("Suspicious rate", "C3 or C4", (grade == 3) | (grade == 4), of_all),
    ]
    rows = []
    for measure, top, hits, (bottom, among) in measures:
        found, count = _share(panel, measure, hits, among), np.count_nonzero(hits & among)
        rows.append((measure, f"{top}, of {bottom}", count, found.n, found.value, found.lower, found.upper))
    return pd.DataFrame(rows, columns=["measure", "definition", "count", "n", "value", "lower", "upper"])


def _share(panel: Panel, name: str, hits: np.ndarray, among: np.ndarray) -> Estimate:
    size = int(np.count_nonzero(among))
    return Estimate(name, *share(hits[among], np.ones(size), panel.draws.owner[among]), size)
