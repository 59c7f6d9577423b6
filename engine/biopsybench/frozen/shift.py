"""How each input differs between the training cases and new ones."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from biopsybench.evaluation.intervals import Z
from biopsybench.frozen.card import Card
from biopsybench.frozen.profile import Profile
from biopsybench.prose import listing

# Cohen's "small" effect.
NOTABLE = 0.2


class Shift(BaseModel, frozen=True):
    input: str
    level: str | None = None
    """A category is judged by the level whose share moved most."""
    before: str
    after: str
    missing_before: float
    missing_after: float
    outside: int
    """The new rows beyond the training range, or of a level that no training case had."""
    difference: float | None = None
    """New minus training, in pooled standard deviations."""
    lower: float | None = None
    upper: float | None = None

    @classmethod
    def of(cls, old: Profile, values: pd.Series, old_patients: int, new_patients: int) -> Self:
        new = Profile.of(old.column, values, np.zeros(len(values), bool))
        missing = [each.missing / (each.missing + each.known) for each in (old, new)]
        place, difference = _difference(old, new)
        spread: dict[str, float] = {}
        if np.isfinite(difference):
            # Hedges and Olkin's standard error, with a patient's rows counted as one case.
            sizes = np.minimum([old.known, new.known], [old_patients, new_patients])
            error = np.sqrt((1 / sizes).sum() + difference**2 / (2 * sizes.sum()))
            spread = {"difference": difference, "lower": difference - Z * error, "upper": difference + Z * error}
        return cls(
            input=old.name,
            level=old.column.levels[place] if old.counts else None,
            before=_summary(old, place),
            after=_summary(new, place),
            missing_before=missing[0],
            missing_after=missing[1],
            outside=int(old.outside(values).sum()),
            **spread,
        )

    @property
    def title(self) -> str:
        return self.input if self.level is None else f"{self.input}: {self.level}"

    @property
    def is_notable(self) -> bool:
        """At least small in size, and with an interval that leaves out no change."""
        return abs(self.difference or 0) >= NOTABLE and (self.lower or 0) * (self.upper or 0) > 0


def input_shifts(card: Card, inputs: pd.DataFrame, patients: int) -> tuple[Shift, ...]:
    """Return the largest first."""
    shifts = [Shift.of(each, inputs[each.name], card.training.patients, patients) for each in card.profiles]
    return tuple(sorted(shifts, key=lambda each: -abs(each.difference or 0)))


def describe_shifts(shifts: Sequence[Shift]) -> str:
    if notable := [each.input for each in shifts if each.is_notable]:
        return f"These cases differ clearly from the training cases in {listing(notable, 6)}."
    return "No input differs clearly from the training cases."


def _difference(old: Profile, new: Profile) -> tuple[int, float]:
    if not (old.known and new.known):
        return 0, np.nan
    if old.is_number:
        means, variances = np.array([[old.mean], [new.mean]]), np.square([[old.sd], [new.sd]])
    else:
        means = np.array([np.divide(each.counts, each.known) for each in (old, new)])
        variances = means * (1 - means)
    change = means[1] - means[0]
    place = int(np.abs(change).argmax())
    pooled = np.sqrt(variances[:, place].mean())
    return place, float(change[place] / pooled) if pooled else np.nan


def _summary(profile: Profile, place: int) -> str:
    if not profile.known:
        return "none given"
    if profile.is_number:
        lower, median, upper = np.quantile(profile.quantiles, [0.25, 0.5, 0.75])
        return f"{median:,.4g} ({lower:,.4g} to {upper:,.4g})"
    return f"{profile.counts[place] / profile.known:.0%}"
