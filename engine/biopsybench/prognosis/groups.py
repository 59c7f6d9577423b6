"""What became of the patients whom a model grouped together. With repeats, the groups are those of the first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from biopsybench.evaluation.estimate import Estimate
from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.survival import FollowUp

GOOD, BAD, EVERYONE = "Good prognosis", "Bad prognosis", "All patients"
THIRDS = ("Lowest third of risk", "Middle third", "Highest third")
EVEN_ODDS = 0.5
_POINTS = 400
_NEIGHBOURS = 0.1
_FEWEST_NEIGHBOURS = 40


@dataclass(frozen=True)
class Groups:
    model: str
    horizon: float
    members: dict[str, FollowUp]
    """GOOD and BAD, or only one of them where the other is empty."""
    p_value: float
    """Of the log-rank test, over the whole follow-up."""

    def free(self, group: str) -> Estimate:
        if group not in self.members:
            return Estimate.undefined("free", "No patient is in this group.")
        return observed(self.members[group], self.horizon)


def observed(follow_up: FollowUp, years: float) -> Estimate:
    """Return the share free of the event."""
    row, n = follow_up.curve([years]).iloc[0], len(follow_up.time)
    if np.isnan(row["free"]):
        return Estimate.undefined("free", "None of them was followed for that long.", n)
    return Estimate("free", row["free"], row["free_lower"], row["free_upper"], n)


def good_and_bad(comparison: PrognosisComparison, model: str, horizon: float, cutoff: float = EVEN_ODDS) -> Groups:
    """A prognosis is bad if the predicted risk by the horizon is above the cut-off. Street's is a half."""
    risk, everyone = 1 - comparison.free(model, horizon)[0], comparison.follow_up
    if np.ptp(comparison.scores[model][0]) == 0:
        # It tells nobody apart, so its curves differ only by fold, and the groups would be the folds.
        risk = np.full(len(risk), risk.mean())
    bad = risk > cutoff
    members = {name: everyone.among(chosen) for name, chosen in ((GOOD, ~bad), (BAD, bad)) if chosen.any()}
    return Groups(model, horizon, members, everyone.log_rank(bad))


def thirds(comparison: PrognosisComparison, model: str) -> dict[str, np.ndarray]:
    """Mark each third of the scores. Equal scores stay together, so a third may be empty, and is then left out."""
    scores = comparison.scores[model][0]
    third = (pd.Series(scores).rank().to_numpy() - 0.5) * 3 // len(scores)
    return {name: third == place for place, name in enumerate(THIRDS) if (third == place).any()}


def observed_curves(members: dict[str, FollowUp], until: float) -> pd.DataFrame:
    """Return `group` and the columns of `FollowUp.curve`, at fine steps that include every whole year."""
    years = np.union1d(np.linspace(0, until, _POINTS), np.arange(int(until) + 1))
    return pd.concat([each.curve(years).assign(group=name) for name, each in members.items()], ignore_index=True)


def given_the_same(comparison: PrognosisComparison, model: str, horizon: float, free: float) -> Estimate:
    """Return what became of the held-out patients whose predicted chance was nearest to this one."""
    distance = np.abs(comparison.free(model, horizon)[0] - free)
    count = min(len(distance), max(_FEWEST_NEIGHBOURS, int(_NEIGHBOURS * len(distance))))
    return observed(comparison.follow_up.among(distance <= np.sort(distance)[count - 1]), horizon)
