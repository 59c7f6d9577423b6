"""Permutation importance (Breiman 2001): the AUC or concordance lost on held-out cases when an input is shuffled."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import Z
from biopsybench.evaluation.roc import placements
from biopsybench.evaluation.scores import Scores
from biopsybench.prognosis.metrics import concordance, standard_error
from biopsybench.prognosis.survival import FollowUp
from biopsybench.prose import INTERVAL, listing
from biopsybench.studies.results import StudyResult
from biopsybench.studies.units import MAX_SHUFFLED_INPUTS

MOST_NAMED = 4


def permutation_importance(result: StudyResult, label: str) -> pd.DataFrame:
    """Return `input`, `loss`, `lower`, `upper` and `n`, the greatest loss first, from the study's first repeat.

    The interval is that of a paired difference, with each patient's lesions taken together (Obuchowski 1997).
    """
    shuffled = result.shuffled_scores(label)
    if shuffled.empty:
        raise InputError(
            f"The inputs of {label} were not shuffled. That is done for a model that was trained here "
            f"on a table of at most {MAX_SHUFFLED_INPUTS} inputs."
        )
    predictions = result.predictions
    intact = predictions[(predictions["model"] == label) & (predictions["repeat"] == 1)].set_index("row")["score"]
    cases, scores = result.dataset.cases.loc[shuffled.index], pd.concat([intact[shuffled.index], shuffled], axis=1)
    loss, reach, n = (_auc_lost if result.dataset.outcome_kind == "binary" else _concordance_lost)(cases, scores)
    table = {"input": shuffled.columns, "loss": loss, "lower": loss - reach, "upper": loss + reach, "n": n}
    return pd.DataFrame(table).sort_values("loss", ascending=False, kind="stable", ignore_index=True)


def _concordance_lost(cases: pd.DataFrame, by_row: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, int]:
    follow_up, patients = FollowUp(cases["time"], cases["event"]), pd.factorize(cases["patient"])[0]
    intact, *shuffled = (concordance(follow_up, scores) for scores in by_row.to_numpy().T)
    if np.isnan(intact.value):
        raise InputError("Too few held-out cases with the event were shuffled to weigh the inputs. Add cases.")
    errors = np.array([standard_error(intact.influence - each.influence, patients) for each in shuffled])
    return np.array([intact.value - each.value for each in shuffled]), Z * errors, len(cases)


def _auc_lost(cases: pd.DataFrame, by_row: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, int]:
    """Return each shuffled column's loss against the first, half the width of DeLong's interval, and the lesions."""
    lesions = cases.groupby("lesion")[["truth", "patient"]].max()
    scores = by_row.groupby(cases["lesion"]).mean().to_numpy()
    positive = lesions["truth"].to_numpy(bool)
    if min(positive.sum(), (~positive).sum()) < 2:
        raise InputError("Too few held-out cases of one outcome were shuffled to weigh the inputs. Add cases.")

    placed = np.column_stack([placements(Scores.of(positive, column)) for column in scores.T])
    influence = np.empty((len(scores), scores.shape[1] - 1))
    for side in (~positive, positive):
        # The mean placement of either class is the AUC.
        lost = placed[side, :1] - placed[side, 1:]
        loss = lost.mean(axis=0)
        influence[side] = (lost - loss) / np.sqrt(len(lost) * (len(lost) - 1))
    reach = Z * np.linalg.norm(pd.DataFrame(influence).groupby(lesions["patient"].to_numpy()).sum(), axis=0)
    return loss, reach, len(scores)


def describe_importance(importance: pd.DataFrame, measure: str = "AUC") -> str:
    """Name the inputs whose loss is clearly above nothing."""
    clear = importance[importance["lower"] > 0]
    if clear.empty:
        return f"No single input clearly matters to this model: shuffling any one leaves its {measure} about as it was."
    first, others = clear.iloc[0], clear["input"].tolist()[1:]
    fall = Estimate("loss", first["loss"], first["lower"], first["upper"])
    sentence = (
        f"It relies most on {first['input']}. When that is shuffled among cases that the model never saw, "
        f"its {measure} falls by {fall.text('.3f', INTERVAL)}."
    )
    return f"{sentence} It also clearly uses {listing(others, MOST_NAMED)}." if others else sentence
