"""One patient's outlook, which stops where the training cases' follow-up does."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from biopsybench.evaluation.estimate import Estimate
from biopsybench.prognosis.wording import in_100
from biopsybench.prognosis.years import years_text
from biopsybench.prose import INTERVAL
from biopsybench.tables.schema import Words

MILESTONES = (5, 10)


class GivesCurves(Protocol):
    """A prognosis model, fitted or frozen."""

    @property
    def cohort(self) -> pd.DataFrame: ...

    def predict_survival(self, X: pd.DataFrame, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Outlook:
    free: np.ndarray
    """Her chance of being free of the event, each year from year 0."""
    cohort: pd.DataFrame

    @classmethod
    def of(cls, model: GivesCurves, case: pd.DataFrame) -> "Outlook":
        return cls(np.append(1, model.predict_survival(case)[0])[: len(model.cohort)], model.cohort)

    @property
    def last_year(self) -> int:
        return len(self.free) - 1

    @property
    def milestones(self) -> list[int]:
        """Five and ten years, or the last year of follow-up in place of those that it does not reach."""
        return sorted({min(year, self.last_year) for year in MILESTONES} - {0})

    def of_100(self, year: int) -> int:
        return round(100 * self.free[year])

    def sentence(self, year: int, words: Words) -> str:
        # No model knows enough to promise all or none.
        count = {0: "fewer than 1", 100: "more than 99"}.get(self.of_100(year), f"about {self.of_100(year)}")
        return f"Of 100 patients like her, {count} would be {words.negative} after {years_text(year)}."

    def beside_cohort(self, year: int) -> str:
        everyone = Estimate("free", *self.cohort.loc[year, ["free", "free_lower", "free_upper"]])
        return f"Among all the patients that the model learned from, {in_100(everyone, INTERVAL)} of 100 were."

    @property
    def limit(self) -> str:
        if self.last_year >= MILESTONES[-1]:
            return ""
        return f"Too few patients were followed for {years_text(self.last_year + 1)}, so nothing later is estimated."
