"""What a model's scores were worth on cases that it had not seen, in summaries that hold no case."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import BaseModel, model_validator
from scipy.special import logit

if TYPE_CHECKING:
    from biopsybench.models.parzen import Densities
    from biopsybench.studies.results import StudyResult

# A tree gives risks of exactly 0 and 1, which have no log-odds.
_DRAWN_RISKS = (0.001, 0.999)


class Merit(BaseModel, frozen=True, allow_inf_nan=False):
    name: str
    value: float
    lower: float
    upper: float

    def __str__(self) -> str:
        return f"{self.name} {self.value:.3f} (95% interval {self.lower:.3f} to {self.upper:.3f})"


def merit(result: "StudyResult", label: str) -> Merit | None:
    """Return the AUC, or the C-index of a censored outcome. None where these cases leave it undefined."""
    if result.dataset.outcome_kind == "censored":
        name, found = "C-index", result.prognosis().estimate(label)
    else:
        name, found = "AUC", result.comparison().auc(label)
    if np.isnan(found.value + found.lower + found.upper):
        return None
    return Merit(name=name, value=found.value, lower=found.lower, upper=found.upper)


class Rate(BaseModel, frozen=True, allow_inf_nan=False):
    """The share of positive cases in a group, with its 95% interval."""

    cases: int
    share: float
    lower: float
    upper: float


class RiskGroup(Rate, frozen=True):
    lowest: float
    highest: float


class HeldOut(BaseModel, frozen=True, allow_inf_nan=False):
    """For a binary outcome."""

    groups: tuple[RiskGroup, ...]
    categories: dict[str, Rate]
    """By the reader's category."""
    curves: tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]
    """The fields of `Densities`, along the log-odds."""

    @model_validator(mode="after")
    def _check_curves(self) -> Self:
        if not 1 < min(map(len, self.curves)) == max(map(len, self.curves)):
            raise ValueError("the densities do not fit their grid")
        return self

    @classmethod
    def of(cls, result: "StudyResult", label: str) -> Self:
        from biopsybench.models.parzen import parzen_densities

        comparison = result.comparison()
        groups = [
            RiskGroup(lowest=row["lowest"], highest=row["highest"], **_rate(row, "observed"))
            for row in comparison.calibration([label]).to_dict("records")
        ]
        rates = comparison.category_rates().to_dict("records") if comparison.reader else []
        scores = result.predictions[(result.predictions["model"] == label) & (result.predictions["repeat"] == 1)]
        densities = parzen_densities(drawn_log_odds(scores["score"].to_numpy()), scores["truth"].to_numpy())
        grid, negative, positive = (each.round(4).tolist() for each in densities)
        categories = {row["category"]: Rate(**_rate(row, "rate")) for row in rates if row["n"]}
        return cls(groups=tuple(groups), categories=categories, curves=(grid, negative, positive))

    @property
    def densities(self) -> "Densities":
        from biopsybench.models.parzen import Densities

        return Densities(*map(np.array, self.curves))

    def group_of(self, risk: float) -> RiskGroup | None:
        return min(self.groups, key=lambda group: max(group.lowest - risk, risk - group.highest), default=None)


def drawn_log_odds(risks: Any) -> Any:
    return logit(np.clip(risks, *_DRAWN_RISKS))


def _rate(row: dict[str, Any], name: str) -> dict[str, Any]:
    return {"cases": round(row["n"]), "share": row[name], "lower": row[f"{name}_lower"], "upper": row[f"{name}_upper"]}
