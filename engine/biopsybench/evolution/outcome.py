"""What a formula is fitted to, and the float64 fit of its weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, logit

_NEWTON_STEPS = 50


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each row's events and exposure. A formula gives the log-odds of an event, or with `hazard` its log rate."""

    events: np.ndarray
    exposure: np.ndarray
    hazard: bool = False

    @classmethod
    def binary(cls, positive: np.ndarray) -> Self:
        return cls(np.asarray(positive, float), np.ones(len(positive)))

    @classmethod
    def censored(cls, time: np.ndarray, event: np.ndarray) -> Self:
        """Proportional hazards: the full likelihood, with Nelson and Aalen's estimate as the baseline.

        A row's exposure is the baseline's cumulative hazard at its time, as in LeBlanc and Crowley's (1992) trees.
        """
        _, place, leaving = np.unique(time, return_inverse=True, return_counts=True)
        at_risk = leaving[::-1].cumsum()[::-1]
        return cls(np.asarray(event, float), (np.bincount(place, event) / at_risk).cumsum()[place], hazard=True)

    def weighted(self, weights: np.ndarray) -> Self:
        return replace(self, events=self.events * weights, exposure=self.exposure * weights)

    @cached_property
    def null_intercept(self) -> float:
        rate = self.events.sum() / self.exposure.sum()
        return float(np.log(rate) if self.hazard else logit(rate))

    @cached_property
    def null_loss(self) -> float:
        return self.loss(np.full(len(self.events), self.null_intercept))

    def loss(self, score: np.ndarray) -> float:
        """Return the negative log-likelihood, in nats."""
        with np.errstate(all="ignore"):
            cumulant = np.exp(score) if self.hazard else np.maximum(score, 0) + np.log1p(np.exp(-np.abs(score)))
            loss = float((self.exposure * cumulant - self.events * score).sum())
        return loss if np.isfinite(loss) else np.inf

    def fit(self, columns: np.ndarray, ridge: float) -> tuple[float, np.ndarray, float]:
        """Return the intercept, a weight for each row of `columns`, and the loss with its penalty.

        The ridge acts on standardised columns, as in the kernel. A constant or overflowing one gets the weight 0.
        """
        with np.errstate(all="ignore"):
            means = np.average(columns, axis=1, weights=self.exposure)
            centred = columns - means[:, None]
            spreads = np.sqrt(np.average(centred**2, axis=1, weights=self.exposure))
            usable = np.isfinite(spreads) & (spreads > 1e-9 * np.abs(means))
        design = np.vstack([np.ones(len(self.events)), centred[usable] / spreads[usable, None]])
        penalty = np.array([0.0, *[ridge] * usable.sum()])
        fitted, step = np.array([self.null_intercept, *np.zeros(usable.sum())]), np.zeros(len(design))
        lowest = np.inf
        for _ in range(_NEWTON_STEPS):
            score = (fitted + step) @ design
            loss = self.loss(score) + 0.5 * penalty @ (fitted + step) ** 2
            if loss > lowest:
                step /= 2
                continue
            fitted, lowest = fitted + step, loss
            rate = np.exp(score) if self.hazard else expit(score)
            curvature = self.exposure * (rate if self.hazard else rate * (1 - rate))
            gradient = design @ (self.events - self.exposure * rate) - penalty * fitted
            step = np.linalg.solve(design * curvature @ design.T + np.diag(penalty + 1e-9), gradient)
            if gradient @ step < 1e-7:
                break
        weights = np.zeros(len(columns))
        weights[usable] = fitted[1:] / spreads[usable]
        return float(fitted[0] - weights[usable] @ means[usable]), weights, float(lowest)
