"""Dealing patients into folds, for a study and for the searches inside a training fold."""

import numpy as np
import pandas as pd


def patient_folds(positive: np.ndarray, patients: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Return each row's fold, from 1. A patient counts as positive if any of her rows is."""
    places, order = shuffled_patients(positive, patients, seed)
    dealt = np.empty(sum(map(len, order)), int)
    dealt[np.concatenate(order)] = np.arange(len(dealt)) % folds + 1
    return dealt[places]


def shuffled_patients(positive: np.ndarray, patients: np.ndarray, seed: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return each row's patient as a number, and the negative and the positive patients in random order."""
    places = pd.factorize(patients)[0]
    affected = np.bincount(places, weights=positive) > 0
    rng = np.random.default_rng(seed)
    return places, [rng.permutation(np.flatnonzero(affected == wanted)) for wanted in (False, True)]
