"""What a reader of the results must know about how they were counted."""

from itertools import combinations

import numpy as np

from biopsybench.evaluation import roc
from biopsybench.evaluation.panel import THRESHOLD_FOLDS, Panel
from biopsybench.evaluation.wording import called, may_rank_reader
from biopsybench.prose import counted

MOST_PAIRS_NAMED = 6


def notes(panel: Panel) -> list[str]:
    found = [note for name in panel.names for note in reversed_score(panel, name)]
    return [*found, *left_out(panel), *_missing_scores(panel), *selection(panel), *_counting(panel), *_folds(panel)]


def reversed_score(panel: Panel, name: str) -> list[str]:
    area = roc.area(panel.scores(name), False).value
    if not area < 0.5:
        return []
    return [
        f"The AUC of {called(panel, name)} is {area:.3f}, below chance, and is shown as it is. The score may be "
        f"reversed, or carry no signal: higher must mean more likely {panel.words.positive}."
    ]


def left_out(panel: Panel) -> list[str]:
    if not panel.left_out:
        return []
    words = panel.words
    lesions = counted(panel.left_out, f"{words.unit} has", f"{words.units} have")
    return [
        f"{lesions} no graded assessment. Whatever includes the {words.reader} leaves "
        f"{'it' if panel.left_out == 1 else 'them'} out for every model, and uses the other "
        f"{len(panel.truth) - panel.left_out:,}."
    ]


def selection(panel: Panel) -> list[str]:
    if not panel.reader or may_rank_reader(panel):
        return []
    words = panel.words
    cause = f"Only {words.units} sent to {words.procedure} are here, so those"
    if panel.schema.selection == "unknown":
        cause = f"It is not known how these {words.units} were chosen. If all went to {words.procedure}, those"
    return [
        f"{cause} that the {words.reader} cleared are mostly absent. That lowers the {words.reader}'s specificity, "
        f"so these figures cannot rank a model above the {words.reader}."
    ]


def unscored(panel: Panel, name: str) -> list[str]:
    words, scores, lesions = panel.words, panel.scores(name), len(panel.truth)
    if name == panel.reader or len(scores) == lesions:
        return []
    positives = counted(panel.truth.sum() - scores.positives, words.positive_noun, words.positive_plural)
    return [
        f"There is no score from {name} for {lesions - len(scores):,} of {lesions:,} {words.units}, with {positives} "
        f"among them. Its own figures use the other {len(scores):,}."
    ]


def _missing_scores(panel: Panel) -> list[str]:
    words, found = panel.words, [note for name in panel.models for note in unscored(panel, name)]
    if not found:
        return []
    shared = {(a, b): len(panel.scores(a, b)) for a, b in combinations(panel.names, 2)}
    fewer = [
        f"{called(panel, a)} and {called(panel, b)} on {size:,}"
        for (a, b), size in shared.items()
        if size < len(panel.truth)
    ]
    if not fewer:
        return found
    listed = "; ".join(fewer) if len(fewer) <= MOST_PAIRS_NAMED else f"at least {min(shared.values()):,}"
    return [*found, f"Each pair is compared on its shared {words.units}: {listed}."]


def _counting(panel: Panel) -> list[str]:
    words, lesions, found = panel.words, len(panel.truth), []
    if panel.rows_not_scored:
        rows = counted(panel.rows_not_scored, "row has no held-out score and is", "rows have no held-out score and are")
        found.append(f"{rows} in none of these figures.")
    if panel.has_views:
        found.append(f"The {len(panel.rows):,} rows are {lesions:,} {words.units}. Each has one score, its rows' mean.")
        benign_rows = panel.lesion_of_row[~panel.rows["truth"].to_numpy(bool)]
        if mixed := len(np.unique(benign_rows[panel.truth[benign_rows]])):
            found.append(f"The rows of {mixed:,} of them disagree about the outcome. They count as {words.positive}.")
    if panel.clustered:
        patients = counted(panel.draws.patients, "patient", "patients")
        found.append(f"The {lesions:,} {words.units} come from {patients}, so intervals and tests resample patients.")
    if panel.repeats > 1:
        found.append(f"Figures and counts are means over {panel.repeats} repeats, which add no cases to an interval.")
    return found


def _folds(panel: Panel) -> list[str]:
    crossed = [panel.cross_validated(model) for model in panel.models]
    found = ["Intervals on cross-validated scores leave out the variation from retraining."] * any(crossed)
    if not all(crossed):
        found.append(
            f"Where no threshold is stated for scores that were not cross-validated, the cases are dealt into "
            f"{THRESHOLD_FOLDS} seeded folds, and each takes its threshold from the others."
        )
    return found
