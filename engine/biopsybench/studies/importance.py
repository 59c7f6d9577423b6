"""Permutation importance (Breiman 2001): the AUC that a model loses on held-out cases when one input is shuffled."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from biopsybench.errors import InputError
from biopsybench.evaluation.intervals import Z
from biopsybench.studies.results import StudyResult
from biopsybench.studies.units import MAX_SHUFFLED_INPUTS

MOST_NAMED = 3


def permutation_importance(result: StudyResult, label: str) -> pd.DataFrame:
    """Return `input`, `loss`, `lower`, `upper` and `n`, the greatest loss first, from the study's first repeat.

    The interval is DeLong's for a paired difference, with each patient's lesions taken together (Obuchowski 1997).
    """
    shuffled = result.shuffled_scores(label)
    if shuffled.empty:
        raise InputError(
            f"The inputs of {label} were not shuffled. That is done for a model that was trained here "
            f"on a table of at most {MAX_SHUFFLED_INPUTS} inputs."
        )
    predictions = result.predictions
    intact = predictions[(predictions["model"] == label) & (predictions["repeat"] == 1)].set_index("row")["score"]
    cases = result.dataset.cases.loc[shuffled.index]
    lesions = cases.groupby("lesion")[["truth", "patient"]].max()
    scores = pd.concat([intact[shuffled.index], shuffled], axis=1).groupby(cases["lesion"]).mean().to_numpy()
    positive = lesions["truth"].to_numpy(bool)
    if min(positive.sum(), (~positive).sum()) < 2:
        raise InputError("Too few held-out cases of one outcome were shuffled to weigh the inputs. Add cases.")

    ranks, influence = rankdata(scores, axis=0), np.empty((len(scores), shuffled.shape[1]))
    for side, sign in ((~positive, -1), (positive, 1)):
        # The share of the other class that each lesion outranks. Its mean over the cancers is the AUC.
        placements = (ranks[side] - rankdata(scores[side], axis=0)) / (~side).sum()
        lost = sign * (placements[:, :1] - placements[:, 1:])
        loss = lost.mean(axis=0)
        influence[side] = (lost - loss) / np.sqrt(len(lost) * (len(lost) - 1))
    reach = Z * np.linalg.norm(pd.DataFrame(influence).groupby(lesions["patient"].to_numpy()).sum(), axis=0)
    table = {"input": shuffled.columns, "loss": loss, "lower": loss - reach, "upper": loss + reach, "n": len(scores)}
    return pd.DataFrame(table).sort_values("loss", ascending=False, kind="stable", ignore_index=True)


def describe_importance(importance: pd.DataFrame) -> str:
    """Name the inputs whose loss is clearly above nothing."""
    clear = importance[importance["lower"] > 0]
    if clear.empty:
        return "No single input clearly matters to this model: shuffling any one leaves its AUC about as it was."
    first, others = clear.iloc[0], clear["input"].tolist()[1:]
    sentence = (
        f"It relies most on {first['input']}. When that is shuffled among cases that the model never saw, "
        f"its AUC falls by {first['loss']:.3f} (95% interval {first['lower']:.3f} to {first['upper']:.3f})."
    )
    if len(others) > MOST_NAMED + 1:
        others[MOST_NAMED:] = [f"{len(others) - MOST_NAMED} more inputs"]
    listed = " and ".join(filter(None, [", ".join(others[:-1]), *others[-1:]]))
    return f"{sentence} It also clearly uses {listed}." if others else sentence
