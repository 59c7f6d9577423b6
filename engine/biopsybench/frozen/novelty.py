"""Whether findings that are each ordinary are unusual together, by their Mahalanobis distance."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from biopsybench.fitting.encoding import Encoding

UNUSUAL_SHARE = 0.01
MOST_FEATURES = 150
CASES_PER_FEATURE = 5
RARE_LEVEL = 5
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
        matrix = _without_rarities(encoding, inputs)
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


def _without_rarities(encoding: Encoding, inputs: pd.DataFrame) -> np.ndarray:
    """Return the matrix, with the commonest value in place of one that sets a few cases apart.

    The covariances of a level that only one woman has would spell out her whole row.
    """
    blocks = np.split(encoding.matrix(inputs), np.cumsum([len(each.fill) for each in encoding.inputs])[:-1], axis=1)
    for each, block, codes in zip(encoding.inputs, blocks, encoding.codes(inputs).T, strict=True):
        values = codes if each.kind == "nominal" else block[:, 0]
        _, first, places, counts = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
        if each.kind == "nominal" or len(values) - counts.max() < RARE_LEVEL:
            block[counts[places] < RARE_LEVEL] = block[first[counts.argmax()]]
    return np.hstack(blocks)


def _squared_distances(departures: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return (departures @ np.linalg.inv(covariance) * departures).sum(axis=1)
