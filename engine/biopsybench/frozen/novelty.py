"""Whether findings that are each ordinary are unusual together, by their Mahalanobis distance."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from biopsybench.fitting.encoding import Encoding

UNUSUAL_SHARE = 0.01
MOST_FEATURES = 150
CASES_PER_FEATURE = 5
# The indicators of one input sum to 1, and measurements such as radius and perimeter all but repeat each other.
_RIDGE = 0.05


class Spread(BaseModel, frozen=True, allow_inf_nan=False):
    centre: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]
    limit: float
    """The squared distance that only UNUSUAL_SHARE of the training cases exceed."""

    @classmethod
    def learn(cls, encoding: Encoding, inputs: pd.DataFrame) -> Self | None:
        """Return None where there are too few cases to tell how so many features vary together."""
        if len(encoding.features) > min(MOST_FEATURES, len(inputs) / CASES_PER_FEATURE):
            return None
        matrix = encoding.matrix(inputs)
        centre, variances = matrix.mean(axis=0), matrix.var(axis=0)
        departures = matrix - centre
        covariance = departures.T @ departures / len(matrix) + np.diag(np.where(variances > 0, _RIDGE * variances, 1))
        limit = np.quantile(_squared_distances(departures, covariance), 1 - UNUSUAL_SHARE)
        return cls(centre=centre.tolist(), covariance=covariance.tolist(), limit=limit)

    def is_unusual(self, encoding: Encoding, case: pd.DataFrame) -> bool:
        """Judge a table of one case on the findings that are known."""
        known = np.repeat(~np.isnan(encoding.codes(case)[0]), [len(each.fill) for each in encoding.inputs])
        departures = (encoding.matrix(case) - self.centre)[:, known]
        distance = _squared_distances(departures, np.array(self.covariance)[np.ix_(known, known)])[0]
        return bool(distance > self.limit * (1 + 1e-9))


def _squared_distances(departures: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return (departures @ np.linalg.inv(covariance) * departures).sum(axis=1)
