"""How scores become decisions."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

from biopsybench.errors import InputError

SENSITIVITY_WITHOUT_READER = 0.98
PUBLISHED_SENSITIVITY = 0.95
HIGH_SENSITIVITIES = (0.9, 1.0)
MARGIN = 0.05


@dataclass(frozen=True)
class Rule:
    """A case is flagged when its score is at or above the threshold.

    By default each fold's threshold is the one that reaches the reader's own sensitivity on the other folds.
    """

    sensitivity: float | None = None
    """Another target to reach."""
    threshold: float | Mapping[str, float] | None = None
    """A threshold stated beforehand, for all models or by name. Models without one go by the target."""
    exploratory: bool = False
    """The threshold was picked while looking at these results."""

    def __post_init__(self) -> None:
        if self.sensitivity is not None:
            check_share(self.sensitivity, "The target sensitivity")
        stated = self.threshold.values() if isinstance(self.threshold, Mapping) else [self.threshold]
        if not all(each is None or isfinite(each) for each in stated):
            raise InputError("A threshold must be a finite number. Give one on the scale of the scores.")

    def threshold_for(self, model: str) -> float | None:
        return self.threshold.get(model) if isinstance(self.threshold, Mapping) else self.threshold


def check_share(value: float, what: str) -> None:
    if not 0 < value <= 1:
        raise InputError(f"{what} must be above 0 and at most 1, not {value:g}. Write 95% as 0.95.")


def check_range(low: float, high: float) -> None:
    if not 0 <= low < high <= 1:
        raise InputError(f"The range of sensitivity must rise between 0 and 1, not {low:g} to {high:g}. Try 0.9 to 1.")


HEADLINE = Rule()
