"""What a model makes of one case. A case is a table of one row."""

import numpy as np
import pandas as pd

from biopsybench.evaluation.categories import EXPECTED
from biopsybench.frozen.held_out import HeldOut
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.novelty import RARE_LEVEL, UNUSUAL_SHARE
from biopsybench.frozen.profile import Profile, made_up_cases, written
from biopsybench.prose import counted

GREY_ZONE = (0.3, 0.7)
MOST_LEVELS = 30
_SCORES_FOR_DRIVERS = 4000


def birads_band(risk: float) -> str:
    """Return the category whose range holds a risk. Exactly 2% is category 3, and exactly 95% is category 5."""
    if risk >= EXPECTED["5"][0]:
        return "5"
    return next(category for category in ("3", "4A", "4B", "4C") if risk <= EXPECTED[category][1])


def unlike_training(model: FrozenModel, case: pd.DataFrame) -> list[str]:
    """Return a sentence for each way in which a case stands apart from those that the model learned from."""
    reasons = []
    for each in model.card.profiles:
        if pd.isna(value := case[each.name].iloc[0]):
            continue
        if each.quantiles and each.outside(case[each.name]).any():
            span = f"{written(each.quantiles[0])} to {written(each.quantiles[-1])}"
            reasons.append(f"{each.title} is {written(value)}, and theirs ran from {span}.")
        elif not each.is_number and (count := each.counts[each.column.levels.index(value)]) < RARE_LEVEL:
            reasons.append(f"{each.title} is {value}, as in {counted(count, 'training case')}.")
    spread = model.card.spread
    if not reasons and spread and spread.is_unusual(model.estimator.encoding_, case):
        reasons.append(f"Together, her findings are more unusual than those of {1 - UNUSUAL_SHARE:.0%} of them.")
    return reasons


def drivers(model: FrozenModel, case: pd.DataFrame) -> tuple[float, pd.Series]:
    """Return a starting risk, and what each known finding adds to it, the largest first. They sum to her risk.

    These are Shapley values, sampled as by Štrumbelj and Kononenko (2014): her findings replace those of a
    made-up case one at a time, in a random order.
    """
    known = [each.name for each in model.card.profiles if case[each.name].notna().all()]
    count, steps = max(_SCORES_FOR_DRIVERS // (len(known) + 1), 32), np.arange(len(known) + 1)
    others = made_up_cases(model.card.profiles, count)
    pool = pd.concat([others, case[others.columns]], ignore_index=True)
    turns = np.random.default_rng(0).random((count, len(known))).argsort(axis=1)
    mixed = {name: pool[name].array.take(np.full(count * len(steps), count)) for name in pool}
    for name, turn in zip(known, turns.T, strict=True):
        mixed[name] = pool[name].array.take(np.where(turn[:, None] < steps, count, np.arange(count)[:, None]).ravel())
    risks = model.risks(pd.DataFrame(mixed)).reshape(count, -1)
    added = pd.Series(np.take_along_axis(np.diff(risks), turns, axis=1).mean(axis=0), known)
    return float(risks[:, 0].mean()), added.sort_values(key=abs, ascending=False)


def what_if(model: FrozenModel, case: pd.DataFrame, profile: Profile) -> pd.Series:
    """Return her risk at each value of one finding, with the others as they are."""
    hers = case[profile.name].dropna().tolist()
    if profile.is_number:
        values = profile.values(np.unique([*profile.quantiles[1:-1], *hers]))
    else:
        common = np.argsort(profile.counts)[::-1][:MOST_LEVELS]
        levels = enumerate(profile.column.levels)
        values = profile.values([level for place, level in levels if place in common or level in hers])
    altered = case.iloc[np.zeros(len(values), int)].assign(**{profile.name: values.array})
    return pd.Series(model.risks(altered), pd.Index(values.array), name=profile.title)


def grey_zone(held_out: HeldOut) -> tuple[float, float] | None:
    """Return the log-odds between which the two densities overlap so much that neither outcome is clearly likelier."""
    densities = held_out.densities
    shares = densities.risk(densities.grid)
    inside = densities.grid[(shares >= GREY_ZONE[0]) & (shares <= GREY_ZONE[1])]
    return (float(inside[0]), float(inside[-1])) if len(inside) else None
