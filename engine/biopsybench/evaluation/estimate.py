"""The shape that every single figure takes."""

from dataclasses import dataclass, replace
from math import isnan, nan


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which is NaN until it has been computed."""

    name: str
    value: float
    lower: float = nan
    upper: float = nan
    n: int = 0
    note: str = ""
    """Why the value is undefined, or what to bear in mind about it."""

    @classmethod
    def undefined(cls, name: str, why: str, n: int = 0) -> "Estimate":
        return cls(name, nan, n=n, note=why)

    @property
    def defined(self) -> bool:
        return not isnan(self.value)

    def times(self, factor: float, name: str = "") -> "Estimate":
        """Return, say, a share as a count."""
        lower, upper = sorted((self.lower * factor, self.upper * factor))
        return replace(self, name=name or self.name, value=self.value * factor, lower=lower, upper=upper)

    def complement(self, name: str) -> "Estimate":
        return replace(self, name=name, value=1 - self.value, lower=1 - self.upper, upper=1 - self.lower)

    def columns(self) -> dict[str, float]:
        return {self.name: self.value, f"{self.name}_lower": self.lower, f"{self.name}_upper": self.upper}

    def text(self, style: str = ".3f", interval: str = "") -> str:
        """Return, say, "0.867 (0.843 to 0.892)". `interval` goes first inside the brackets."""
        if not self.defined:
            return "undefined"
        # A value that rounds to zero has no sign. A limit keeps its own, which says whether the interval holds zero.
        unsigned_zero = f"+z{style[1:]}" if style.startswith("+") else f"z{style}"
        return f"{self.value:{unsigned_zero}}{self.brackets(style, interval)}"

    def brackets(self, style: str = ".3f", interval: str = "") -> str:
        # Adding zero turns -0.0 into 0.0, which would otherwise read as just below it.
        return "" if isnan(self.lower) else f" ({interval}{self.lower + 0:{style}} to {self.upper + 0:{style}})"
