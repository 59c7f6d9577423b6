"""What a group's follow-up shows without any model: Kaplan and Meier's (1958) curve, and the log-rank test."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biopsybench.evaluation.intervals import TAIL, Z, normal_p

FEWEST_FOLLOWED = 10


class FollowUp:
    """The cases at risk and the events at each distinct time. An event comes before a check-up at the same time."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.time, self.event = np.asarray(time, float), np.asarray(event, bool)
        self.times, self.place = np.unique(self.time, return_inverse=True)
        self.events, self.at_risk = np.bincount(self.place, self.event), self.still_there(np.ones(len(self.time)))

    def among(self, chosen: np.ndarray) -> "FollowUp":
        return FollowUp(self.time[chosen], self.event[chosen])

    def still_there(self, values: np.ndarray) -> np.ndarray:
        """Return, for each distinct time, the sum of the values of the cases at risk."""
        return np.bincount(self.place, values)[::-1].cumsum()[::-1]

    @property
    def reach(self) -> float:
        """The time up to which enough cases were followed for a curve to mean something."""
        enough = min(FEWEST_FOLLOWED, 1 + len(self.time) // FEWEST_FOLLOWED)
        return float(self.times[self.at_risk >= enough][-1])

    def free(self, years: ArrayLike) -> np.ndarray:
        """Return the share still free of the event. It stays level after the last case."""
        return self._step(1.0, np.cumprod(1 - self.events / self.at_risk), years)

    def hazard(self, years: ArrayLike, relative: np.ndarray) -> np.ndarray:
        """Return Breslow's (1972) cumulative baseline hazard, given each case's hazard ratio."""
        return self._step(0.0, np.cumsum(self.events / self.still_there(relative)), years)

    def curve(self, years: ArrayLike) -> pd.DataFrame:
        """Return `years`, `at_risk`, and `free` with Greenwood's log-log interval. It is NaN past the follow-up."""
        years = np.asarray(years, float)
        free, at_risk = self.free(years), np.append(self.at_risk, 0)[np.searchsorted(self.times, years)]
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = self._step(0.0, np.cumsum(self.events / self.at_risk / (self.at_risk - self.events)), years)
            stretch = np.exp(Z * np.sqrt(variance) / -np.log(free))
            # Greenwood's variance says nothing at either end, where the exact binomial limit stands in.
            lower = np.where(free == 1, TAIL ** (1 / at_risk), np.where(free == 0, 0, free**stretch))
            upper = np.where(free == 0, 1 - TAIL ** (1 / self.events.sum()), free ** (1 / stretch))
        known = np.where((at_risk > 0) | (free == 0), 1, np.nan)
        limits = {"free_lower": np.where(years > 0, lower, free) * known, "free_upper": upper * known}
        return pd.DataFrame({"years": years, "at_risk": at_risk.astype(int), "free": free * known, **limits})

    def log_rank(self, group: np.ndarray) -> float:
        """Return the p-value of Mantel's (1966) test that these cases fare as the others do."""
        share = self.still_there(group) / self.at_risk
        excess = self.event[group].sum() - self.events @ share
        variance = self.events * (self.at_risk - self.events) / np.maximum(self.at_risk - 1, 1) @ (share * (1 - share))
        return normal_p(excess, np.sqrt(variance)) if variance > 0 else np.nan

    def _step(self, start: float, values: np.ndarray, years: ArrayLike) -> np.ndarray:
        return np.append(start, values)[np.searchsorted(self.times, years, side="right")]
