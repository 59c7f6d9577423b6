"""Adjusting a model's risks to the cases of a validation (Steyerberg 2019, chapter 20). The ranking stays as it is."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from biopsybench.errors import InputError
from biopsybench.frozen.card import Recalibration, Source, log_odds
from biopsybench.frozen.freezing import source_of
from biopsybench.frozen.held_out import HeldOut
from biopsybench.frozen.model import FrozenModel
from biopsybench.frozen.validation import validation_of
from biopsybench.prognosis.years import COLUMNS
from biopsybench.studies.results import StudyResult, collect

FEWEST_OF_AN_OUTCOME = 20
_STEEPEST = 10


def recalibrate(model: FrozenModel, result: StudyResult, slope: bool = True) -> FrozenModel:
    """Return the next version. Without `slope`, and for a censored outcome, only the overall level moves."""
    card, validation = model.card, validation_of(result)
    if validation is None or validation.identity != model.identity:
        raise InputError("This study is no validation of this version of the model. Validate it first.")
    scored = result.predictions.join(result.dataset.cases["lesion"], on="row")
    source, changes = source_of(result.dataset), dict[str, Any]()
    if card.outcome_kind == "censored":
        step = _hazard_step(source, scored, result)
    else:
        lesions = scored.groupby("lesion").agg({"score": "mean", "truth": "max"})
        step = _odds_step(source, log_odds(lesions["score"].to_numpy()), lesions["truth"].to_numpy(), slope)
        (unit,) = result.units
        adjusted = unit.model_copy(update={"columns": {"score": step.apply(unit.columns["score"]).tolist()}})
        moved = collect(result.dataset, result.study, [adjusted])
        changes = {"threshold": float(step.apply(card.threshold)), "held_out": HeldOut.of(moved, card.label)}
    return model.but(version=card.version + 1, recalibrations=(*card.recalibrations, step), **changes)


def _check_enough(fewest: int, what: str) -> None:
    if fewest < FEWEST_OF_AN_OUTCOME:
        raise InputError(
            f"Recalibrating needs at least {FEWEST_OF_AN_OUTCOME} {what}, and these have {fewest}. Add cases."
        )


def _odds_step(source: Source, odds: np.ndarray, truth: np.ndarray, slope: bool) -> Recalibration:
    from sklearn.linear_model import LogisticRegression

    _check_enough(int(np.bincount(truth, minlength=2).min()), "cases of each outcome")
    if not slope:
        intercept = brentq(lambda shift: expit(odds + shift).mean() - truth.mean(), -60, 60)
        return Recalibration(source=source, intercept=intercept, slope=1)
    fit = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(odds[:, None], truth)
    separated = odds[truth == 1].min() >= odds[truth == 0].max()
    if separated or not 0 < fit.coef_[0, 0] <= _STEEPEST:
        raise InputError(
            "These cases give no sound slope: the scores part the outcomes completely, or do not rise with the risk. "
            "Adjust the overall level alone."
        )
    return Recalibration(source=source, intercept=fit.intercept_[0], slope=fit.coef_[0, 0])


def _hazard_step(source: Source, scored: pd.DataFrame, result: StudyResult) -> Recalibration:
    """Multiply the hazard by observed over expected events, up to the end of the curves (Crowson and others 2016)."""
    follow_up = result.dataset.target[result.dataset.cells.index.get_indexer(scored["row"])]
    hazards = -np.log(scored.filter(COLUMNS).to_numpy().clip(1e-6))
    years = hazards.shape[1]
    observed = int((follow_up["event"] & (follow_up["time"] <= years)).sum())
    _check_enough(observed, "events within the years that the model covers")
    lived = (follow_up["time"][:, None] - np.arange(years)).clip(0, 1)
    expected = (np.diff(hazards, prepend=0) * lived).sum()
    return Recalibration(source=source, intercept=np.log(observed / expected), slope=1)
