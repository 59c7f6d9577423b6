"""The contract that every prognosis model meets."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from biopsybench.errors import InputError
from biopsybench.fitting.estimator import Model
from biopsybench.prognosis.survival import FollowUp
from biopsybench.prognosis.years import COLUMNS, YEARS

_LIFETIME = 100
# Far past any real hazard ratio, and short of overflow.
_GREATEST_LOG_RATIO = 50


def follow_up_of(y: Any) -> FollowUp:
    """Check `y`: records of the event and the time in years, in that order, as scikit-survival has them."""
    names: tuple[str, ...] = getattr(getattr(y, "dtype", None), "names", None) or ()
    if len(names) != 2 or not np.isin(y[names[0]], (0, 1)).all():
        raise InputError("The outcome must be a record for each case: whether the event happened, then the years.")
    event, time = y[names[0]], y[names[1]]
    if not (np.isfinite(time) & (time >= 0)).all():
        raise InputError("Some times are missing or negative. Leave those cases out.")
    if not event.any():
        raise InputError("None of these cases had the event, so there is nothing to learn. Add cases that did.")
    if (typical := np.median(time)) > _LIFETIME:
        raise InputError(f"Half of these patients were followed for {typical:,.0f} years. Check the unit of time.")
    return FollowUp(time, event)


class SurvivalModel(Model):
    """A subclass calls `_begin_fit` in `fit`, and gives scores in `_risk` and a curve over `YEARS` in `_free`."""

    def _begin_fit(self, X: Any, y: Any) -> FollowUp:
        follow_up = follow_up_of(y)
        check_consistent_length(X, y)
        self._learn_encoding(X)
        self.years_ = int(np.count_nonzero(follow_up.times[-1] >= YEARS))
        cohort = follow_up.curve([0, *YEARS[follow_up.reach >= YEARS]])
        self.cohort_ = {name: values.to_numpy() for name, values in cohort.items()}
        return follow_up

    def _risk(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _free(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    @property
    def cohort(self) -> pd.DataFrame:
        """The training cases' own curve from year 0, for as long as enough of them were followed."""
        return pd.DataFrame(self.cohort_)

    def predict(self, X: Any) -> np.ndarray:
        """Return a risk score: the higher, the sooner the event is expected."""
        check_is_fitted(self)
        return self._risk(X)

    def predict_survival(self, X: Any) -> np.ndarray:
        """Return `[case, year]`: the chance of being free of the event after 1, 2, … years, within the follow-up."""
        check_is_fitted(self)
        return self._free(X)[:, : self.years_]

    def score(self, X: Any, y: Any) -> float:
        """Return Harrell's concordance."""
        from biopsybench.prognosis.metrics import concordance

        return concordance(follow_up_of(y), self.predict(X)).value

    def score_columns(self, X: Any) -> dict[str, np.ndarray]:
        return {"score": self.predict(X), **dict(zip(COLUMNS, self.predict_survival(X).round(6).T, strict=False))}


class ProportionalHazards(SurvivalModel):
    """One baseline curve, raised to each case's hazard ratio. A subclass ends its `fit` with `_learn_baseline`."""

    def _log_ratio(self, X: Any) -> np.ndarray:
        return self._risk(X)

    def _ratio(self, X: Any) -> np.ndarray:
        return np.exp(self._log_ratio(X).clip(-_GREATEST_LOG_RATIO, _GREATEST_LOG_RATIO))

    def _learn_baseline(self, X: Any, follow_up: FollowUp) -> None:
        self.baseline_ = follow_up.hazard(YEARS, self._ratio(X))

    def _free(self, X: Any) -> np.ndarray:
        return np.exp(-np.outer(self._ratio(X), self.baseline_))
