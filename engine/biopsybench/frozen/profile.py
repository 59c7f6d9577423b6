"""What the training cases were like, in summaries that hold no case, and made-up cases that resemble them."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, NonNegativeInt, model_validator

from biopsybench.prose import capital
from biopsybench.tables.schema import Column

SHARES = np.linspace(0, 1, 41)
Value = float | str | None


class Profile(BaseModel, frozen=True, allow_inf_nan=False):
    """One input. A number has `quantiles` at SHARES, and a category `counts` in the order of its levels."""

    column: Column
    known: NonNegativeInt
    missing: NonNegativeInt
    quantiles: tuple[float, ...] = ()
    mean: float = 0.0
    sd: float = 0.0
    counts: tuple[NonNegativeInt, ...] = ()
    typical: tuple[Value, Value, Value]
    """The median or the commonest level: among the negative cases, the positive ones, and all."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        quantiles = len(SHARES) if self.is_number and self.known else 0
        if len(self.quantiles) != quantiles or len(self.counts) != len(self.column.levels):
            raise ValueError("the summary does not fit the column")
        typical = [each for each in self.typical if each is not None]
        if not all(isinstance(each, float) if self.is_number else each in self.column.levels for each in typical):
            raise ValueError("a typical value does not fit the column")
        if not self.known + self.missing:
            raise ValueError("the summary is of no cases")
        return self

    @classmethod
    def of(cls, column: Column, values: pd.Series, positive: np.ndarray) -> Self:
        numeric, summary = column.kind == "number", dict[str, Any]()
        numbers = values.to_numpy(float) if numeric else values.cat.codes.to_numpy()
        given = ~np.isnan(numbers) if numeric else numbers >= 0
        known = numbers[given]
        if not numeric:
            column = column.model_copy(update={"levels": tuple(values.cat.categories)})
            summary = {"counts": np.bincount(known, minlength=len(column.levels)).tolist()}
        elif len(known):
            quantiles = np.quantile(known, SHARES, method="nearest").tolist()
            summary = {"quantiles": quantiles, "mean": known.mean(), "sd": known.std()}
        typical: Any = tuple(_typical(column, numbers[given & chosen]) for chosen in (~positive, positive, True))
        return cls(column=column, known=len(known), missing=len(values) - len(known), typical=typical, **summary)

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return self.column.kind == "number"

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ")
        return capital(words)

    def values(self, given: Any) -> pd.Series:
        """Return numbers or levels, with None for what is missing, in the form that a model takes."""
        if self.is_number:
            return pd.Series(given, dtype=float)
        levels = pd.Index(self.column.levels, dtype=str)
        places = levels.get_indexer(pd.Index(given, dtype=object))
        return pd.Series(pd.Categorical.from_codes(places, levels, self.column.kind == "ordinal"))

    def at(self, shares: np.ndarray) -> pd.Series:
        """Return the values below which these shares of the training cases lie."""
        if not self.known:
            return self.values([None] * len(shares))
        if self.is_number:
            return self.values(np.interp(shares, SHARES, self.quantiles))
        places = (np.cumsum(self.counts) / self.known).searchsorted(shares).clip(max=len(self.counts) - 1)
        return self.values(np.array(self.column.levels, object)[places])

    def outside(self, values: pd.Series) -> pd.Series:
        """Mark the values beyond the training range, or of a level that no training case had."""
        if not self.known:
            return values.notna()
        if self.is_number:
            return (values < self.quantiles[0]) | (values > self.quantiles[-1])
        return values.isin([level for level, count in zip(self.column.levels, self.counts, strict=True) if not count])


def _typical(column: Column, known: np.ndarray) -> Value:
    """`known` holds numbers, or places among the levels."""
    if not len(known):
        return None
    if column.kind == "number":
        return float(np.quantile(known, 0.5, method="nearest"))
    return column.levels[np.bincount(known).argmax()]


def case_table(profiles: Sequence[Profile], findings: Mapping[str, Value]) -> pd.DataFrame:
    """Return one case as a table. A finding that is absent or None is not known."""
    return pd.DataFrame({each.name: each.values([findings.get(each.name)]) for each in profiles})


def made_up_cases(profiles: Sequence[Profile], count: int) -> pd.DataFrame:
    """Spread each input evenly over its training values, and pair the inputs at random, so that no row is a patient."""
    rng, shares = np.random.default_rng(0), (np.arange(count) + 0.5) / count
    return pd.DataFrame({each.name: each.at(rng.permutation(shares)) for each in profiles})


def written(value: object) -> str:
    return f"{value:,.6g}" if isinstance(value, float) else str(value)
