"""Prognosis models side by side, from their held-out predictions."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from biopsybench.errors import InputError
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import Z, holm, normal_p
from biopsybench.evaluation.memory import remembered
from biopsybench.prognosis.metrics import Horizon, auc, brier, concordance, standard_error, uno_concordance
from biopsybench.prognosis.survival import FollowUp
from biopsybench.prognosis.years import COLUMNS, USUAL_HORIZON, YEARS, years_text
from biopsybench.tables.dataset import Dataset

C_INDEX = "c_index"
PAIR_COLUMNS = ["model_a", "model_b", "metric", "difference", "lower", "upper", "p_value", "n"]


def check_horizon(horizon: float, longest: float) -> None:
    if longest < 1:
        raise InputError("These patients were followed for less than a year, so there is no horizon. Leave it out.")
    if not 1 <= horizon <= longest:
        raise InputError(
            f"The horizon cannot be {years_text(horizon)}: curves stop where the follow-up does, and at "
            f"{years_text(YEARS[-1])}. Choose from 1 to {int(longest * 10) / 10:g} years."
        )


class PrognosisComparison:
    """Every model on the cases that all of them scored. The first is the main one, and a horizon is in years."""

    def __init__(self, predictions: pd.DataFrame, dataset: Dataset) -> None:
        self.predictions, self.dataset, self.words = predictions, dataset, dataset.schema.words
        by_model = dict(iter(predictions.groupby("model", sort=False)))
        self.models, self.main = list(by_model), next(iter(by_model))
        scored_by = predictions.drop_duplicates(["model", "row"])["row"].value_counts()
        shared = dataset.cells.index.isin(scored_by.index[scored_by == len(by_model)])
        if not shared.any():
            raise InputError("No case has a score from every model. Compare models that scored the same cases.")
        self.rows, self.left_out = dataset.cells.index[shared], len(scored_by) - int(shared.sum())
        self.follow_up = FollowUp(dataset.target["time"][shared], dataset.target["event"][shared])
        self.patients = pd.factorize(dataset.patients[shared])[0]
        self.scores: dict[str, np.ndarray] = {}
        """By model: `[repeat, case]`."""
        self.curves: dict[str, np.ndarray] = {}
        """By model, for those that give one: `[repeat, case, year]`, from year 1."""
        for model, own in by_model.items():
            table = own.set_index("row").reindex(columns=["score", *COLUMNS])
            values = np.array([each.loc[self.rows] for _, each in table.groupby(own["repeat"].to_numpy())], float)
            self.scores[model] = values[:, :, 0]
            if years := int(np.isfinite(values[:, :, 1:]).all(axis=(0, 1)).sum()):
                self.curves[model] = values[:, :, 1 : years + 1]
        self.longest = float(min(self.follow_up.reach, YEARS[-1], *(each.shape[2] for each in self.curves.values())))
        self.horizons = list(range(1, int(self.longest) + 1))
        self.usual_horizon = min(USUAL_HORIZON, len(self.horizons)) or None
        """None where the follow-up is under a year. Only concordance can then be measured."""

    def nearest_horizon(self, wanted: float | None) -> float | None:
        """Return the wanted horizon if the follow-up reaches it, and otherwise the usual one."""
        return wanted if wanted and wanted <= self.longest else self.usual_horizon

    @property
    def sites(self) -> int:
        return self.dataset.cases["site"][self.rows].nunique() if "site" in self.dataset.cases else 0

    def free(self, model: str, horizon: float) -> np.ndarray:
        """Return `[repeat, case]`: the predicted chance of being free of the event, straight between whole years."""
        check_horizon(horizon, self.longest)
        curves, part = self.curves[model], horizon % 1
        return (1 - part) * curves[:, :, int(horizon) - 1] + part * curves[:, :, int(np.ceil(horizon)) - 1]

    def estimate(self, model: str, metric: str = C_INDEX, horizon: float | None = None) -> Estimate:
        """Return the mean over repeats, with an interval that is symmetric in the log odds."""
        values, influence = self._measure(model, metric, horizon)
        name, value, n = _named(metric, horizon), float(values.mean()), len(self.rows)
        if np.isnan(value):
            return Estimate.undefined(name, "There is no pair of cases whose order is known.", n)
        if not 0 < value < 1:
            return Estimate(name, value, n=n, note="No case disagrees, so the uncertainty cannot be measured.")
        reach = Z * standard_error(influence, self.patients) / (value * (1 - value))
        return Estimate(name, value, float(expit(logit(value) - reach)), float(expit(logit(value) + reach)), n)

    def difference(self, a: str, b: str, metric: str = C_INDEX, horizon: float | None = None) -> tuple[Estimate, float]:
        """Return a − b on the same cases, and its p-value."""
        (first, on_first), (second, on_second) = (self._measure(model, metric, horizon) for model in (a, b))
        gap, error = float(first.mean() - second.mean()), standard_error(on_first - on_second, self.patients)
        estimate = Estimate(_named(metric, horizon), gap, gap - Z * error, gap + Z * error, len(self.rows))
        return estimate, normal_p(gap, error)

    def metrics(self, horizon: float | None = None) -> pd.DataFrame:
        """Return metrics.csv: `c_index`, and for a horizon of 5 also `uno_c_5y`, `auc_5y` and `brier_5y`."""
        rows = []
        for model in self.models:
            for metric, at in self._metrics_of(horizon, model):
                found, values = self.estimate(model, metric, at), self._measure(model, metric, at)[0]
                figures = {name: getattr(found, name) for name in ("value", "lower", "upper", "n")}
                spread = {"repeat_min": values.min(), "repeat_max": values.max()}
                rows.append({"model": model, "metric": found.name, **figures, **spread, "note": found.note})
        return pd.DataFrame(rows)

    def pairs(self, horizon: float | None = None) -> pd.DataFrame:
        """Return pairs.csv, with Holm's adjustment within each metric."""
        rows = []
        for a, b in combinations(self.models, 2):
            for metric, at in self._metrics_of(horizon, a, b):
                gap, p_value = self.difference(a, b, metric, at)
                rows.append((a, b, gap.name, gap.value, gap.lower, gap.upper, p_value, gap.n))
        table = pd.DataFrame(rows, columns=PAIR_COLUMNS)
        table.insert(7, "p_adjusted", table.groupby("metric")["p_value"].transform(holm))
        return table

    def over_time(self, metric: str) -> pd.DataFrame:
        """Return `model`, `years`, and `value` with its limits, of "auc" or "brier" at every horizon."""
        rows = []
        for model in self.curves if metric == "brier" else self.models:
            for years in self.horizons:
                found = self.estimate(model, metric, years)
                rows.append((model, years, found.value, found.lower, found.upper))
        return pd.DataFrame(rows, columns=["model", "years", "value", "value_lower", "value_upper"])

    @remembered(1)
    def by_site(self) -> pd.DataFrame:
        """Return `site` and the columns of `metrics`, for the concordance within each site."""
        sites = self.predictions["row"].map(self.dataset.cases["site"])
        parts = self.predictions.groupby(sites, observed=True)
        return pd.concat(PrognosisComparison(part, self.dataset).metrics().assign(site=site) for site, part in parts)

    def _metrics_of(self, horizon: float | None, *models: str) -> list[tuple[str, float | None]]:
        timed = ["uno_c", "auc", *(["brier"] if self.curves.keys() >= set(models) else [])]
        return [(C_INDEX, None), *((metric, horizon) for metric in timed if horizon is not None)]

    @remembered(len(YEARS))
    def _horizon(self, years: float) -> Horizon:
        check_horizon(years, self.longest)
        return Horizon(self.follow_up, years)

    @remembered(128)
    def _measure(self, model: str, metric: str, horizon: float | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the value in each repeat and each case's mean influence, so that repeats never add cases."""
        if horizon is None:
            found = [concordance(self.follow_up, scores) for scores in self.scores[model]]
        else:
            measure = {"uno_c": uno_concordance, "auc": auc, "brier": brier}[metric]
            given = self.free(model, horizon) if metric == "brier" else self.scores[model]
            found = [measure(self._horizon(horizon), each) for each in given]
        return np.array([each.value for each in found]), np.mean([each.influence for each in found], axis=0)


def _named(metric: str, horizon: float | None) -> str:
    return metric if horizon is None else f"{metric}_{horizon:g}y"
