"""A metric before it is summed up: its value in each repeat and in each bootstrap draw."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Measure:
    by_repeat: np.ndarray
    draws: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """Each is the mean over repeats in one draw of patients, so repeats never add cases."""
    limits: tuple[float, float] = (np.nan, np.nan)
    note: str = ""

    @classmethod
    def undefined(cls, why: str) -> "Measure":
        return cls(np.array([np.nan]), note=why)

    @property
    def value(self) -> float:
        return float(self.by_repeat.mean())

    def rescaled(self, origin: float, unit: float) -> "Measure":
        lower, upper = ((limit - origin) / unit for limit in self.limits)
        return Measure((self.by_repeat - origin) / unit, (self.draws - origin) / unit, (lower, upper), self.note)
