"""How well two readings of the same cases agree, clue by clue and in the band that they reach."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from biopsybench.belief.cases import Case
from biopsybench.belief.evidence import likeliest
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import proportion


class Agreement(NamedTuple):
    subject: str
    same: Estimate
    kappa: Estimate
    counts: pd.DataFrame
    """First readings by row, second readings by column."""


def agreements(pairs: Sequence[tuple[Case, Case]]) -> list[Agreement]:
    """Compare the band, the adequacy, then each clue's likeliest outcome, wherever both readings give it."""
    network = pairs[0][0].network
    subjects = [("Band", [band.label for band in network.bands]), ("Adequacy", ["adequate", "inadequate"])]
    subjects += [(clue.title, list(clue.outcomes)) for clue in network.clues]
    first, second = (zip(*map(_calls, cases), strict=True) for cases in zip(*pairs, strict=True))
    found = [_agreement(*subject, a, b) for subject, a, b in zip(subjects, first, second, strict=True)]
    return found if network.scale == "fnac" else [found[0], *found[2:]]


def kappa(counts: np.ndarray) -> Estimate:
    """Return Cohen's kappa, with the interval of Fleiss, Cohen and Everitt (1969)."""
    from statsmodels.stats.inter_rater import cohens_kappa

    cases = int(counts.sum())
    if counts.diagonal().max() == cases:
        return Estimate.undefined("kappa", "No answer varies, so chance alone would agree.", cases)
    with np.errstate(all="ignore"):
        found = cohens_kappa(counts)
    # An interval of no width would claim certainty from a handful of cases.
    if not found.var_kappa > 1e-12:
        return Estimate("kappa", float(found.kappa), n=cases, note="Too little variation for an interval.")
    return Estimate("kappa", float(found.kappa), max(found.kappa_low, -1), min(found.kappa_upp, 1), cases)


def _calls(case: Case) -> list[str | None]:
    reading = case.reading()
    evidence = case.evidence if reading else {}
    return [
        reading.band.label if reading and not case.open_clues else None,
        "adequate" if case.adequate else "inadequate",
        *(likeliest(clue, evidence.get(clue.name)) for clue in case.network.clues),
    ]


def _agreement(subject: str, levels: list[str], first: Sequence[str | None], second: Sequence[str | None]) -> Agreement:
    counts = np.zeros((len(levels), len(levels)), int)
    for a, b in zip(first, second, strict=True):
        if a and b:
            counts[levels.index(a), levels.index(b)] += 1
    same = proportion("agreement", int(counts.trace()), int(counts.sum()))
    return Agreement(subject, same, kappa(counts), pd.DataFrame(counts, index=levels, columns=levels))
