"""Fitting a weight to each of a program's terms: exactly, by Newton's method, or as a quick estimate.

`chosen` lists the places in `kept_columns` of the program's standardised terms, after place 0, which holds the
intercept's ones. Slopes are two columns, one after the other: each row's residual and its curvature.
"""

import math
from typing import Any

import numpy as np

from biopsybench.evolution.kernel.interpreter import exp, log
from biopsybench.evolution.kernel.lanes import BYTES, load, magnitude, repeated, store, total, where
from biopsybench.evolution.kernel.state import HAZARD, doubles, inner, integers
from biopsybench.evolution.primitives import EXP_LIMIT, MAX_TERMS

SIDE = MAX_TERMS + 4
"""`algebra` holds the weights, the gradient, the Newton step and then the Hessian, in rows of this length."""
_GRADIENT, _STEP, _HESSIAN = SIDE, 2 * SIDE, 3 * SIDE
_NEWTON_STEPS = 20
_CONVERGED = 0.1


@inner
def _column(s: Any, term: int) -> int:
    return s.kept_columns + integers(s.chosen)[term] * s.column_bytes


@inner
def _loss_at_weights(s: Any, count: int) -> float:
    """Return the penalised loss, and leave the slopes and then each row's linear score in `work`."""
    weights, size, terms, chosen = doubles(s.algebra), s.column_bytes, s.kept_columns, integers(s.chosen)
    losses = repeated(0.0)
    at = 0
    while at < size:
        score = repeated(weights[0])
        for term in range(1, count):
            score += load(terms + chosen[term] * size + at) * weights[term]
        events, exposure = load(s.events + at), load(s.exposure + at)
        if s.loss == HAZARD:
            expected = curvature = exposure * exp(score)
            losses += expected - events * where(score < EXP_LIMIT, score, 0.0 - score)
        else:
            odds = exp(0.0 - magnitude(score))
            likelier = 1.0 / (1.0 + odds)
            expected = exposure * where(score > 0.0, likelier, odds * likelier)
            curvature = exposure * odds * likelier * likelier
            losses += exposure * (where(score > 0.0, score, 0.0) + log(1.0 + odds)) - events * score
        store(s.work + at, events - expected)
        store(s.work + size + at, curvature)
        store(s.work + 2 * size + at, score)
        at += BYTES
    loss = total(losses)
    for term in range(1, count):
        loss += 0.5 * s.ridge * weights[term] * weights[term]
    return loss


@inner
def _differentiate(s: Any, row: int, columns: int, slopes: int) -> None:
    """Write a term's gradient, and the first `columns` entries of its row of the Hessian, without the penalty."""
    algebra, size, own, line = doubles(s.algebra), s.column_bytes, _column(s, row), _HESSIAN + row * SIDE
    # Four columns at a time keep the multipliers busy. Any past those asked for are computed and never read.
    for other in range(0, columns, 4):
        first, second = _column(s, other), _column(s, other + 1)
        third, fourth = _column(s, other + 2), _column(s, other + 3)
        gradient = a = b = c = d = repeated(0.0)
        at = 0
        while at < size:
            x = load(own + at)
            gradient += x * load(slopes + at)
            x = x * load(slopes + size + at)
            a += x * load(first + at)
            b += x * load(second + at)
            c += x * load(third + at)
            d += x * load(fourth + at)
            at += BYTES
        algebra[line + other], algebra[line + other + 1] = total(a), total(b)
        algebra[line + other + 2], algebra[line + other + 3] = total(c), total(d)
        algebra[_GRADIENT + row] = total(gradient)


@inner
def _solve(s: Any, count: int) -> float:
    """Add the penalty, solve for Newton's step, and return the fall in loss that it promises."""
    algebra = doubles(s.algebra)
    for row in range(count):
        algebra[_GRADIENT + row] -= s.ridge * algebra[row] * (row > 0)
        algebra[_HESSIAN + row * SIDE + row] += s.ridge * (row > 0) + 1e-6 * s.total_exposure
    promised = 0.0
    for pivot in range(count):
        inverse = 1.0 / algebra[_HESSIAN + pivot * SIDE + pivot]
        for row in range(pivot + 1, count):
            factor = algebra[_HESSIAN + row * SIDE + pivot] * inverse
            algebra[_GRADIENT + row] -= factor * algebra[_GRADIENT + pivot]
            for other in range(pivot + 1, row + 1):
                algebra[_HESSIAN + row * SIDE + other] -= factor * algebra[_HESSIAN + other * SIDE + pivot]
        promised += algebra[_GRADIENT + pivot] * algebra[_GRADIENT + pivot] * math.fabs(inverse)
    for back in range(count):
        row = count - 1 - back
        rest = algebra[_GRADIENT + row]
        for other in range(row + 1, count):
            rest -= algebra[_HESSIAN + other * SIDE + row] * algebra[_STEP + other]
        algebra[_STEP + row] = rest / algebra[_HESSIAN + row * SIDE + row]
    return 0.5 * promised


@inner
def _products_of(s: Any, place: int) -> Any:
    """Return what is known of a kept term at the leader's slopes: its Hessian entry with each place, then its gradient.

    What is not known yet is NaN.
    """
    return doubles(s.products + 8 * (s.places + 1) * place)


@inner
def forget_products(s: Any, place: int) -> None:
    for other in range(s.places):
        _products_of(s, place)[other] = _products_of(s, other)[place] = np.nan


@inner
def estimated_loss(s: Any, count: int) -> float:
    """Return the least loss of a quadratic approximation about the scores of the leader, the best program so far.

    The approximation is the same for every program, so only a term that is new needs a pass over the rows.
    """
    algebra, chosen = doubles(s.algebra), integers(s.chosen)
    # New terms go first, because their rows complete most of the others.
    for sweep in range(2):
        for row in range(count):
            known, missing = _products_of(s, chosen[row]), False
            for other in range(row * (1 - sweep), row + 1):
                missing |= math.isnan(known[chosen[other]])
            if missing:
                _differentiate(s, row, count, s.leader_slopes)
                known[s.places] = algebra[_GRADIENT + row]
                for other in range(count):
                    entry = algebra[_HESSIAN + row * SIDE + other]
                    known[chosen[other]] = _products_of(s, chosen[other])[chosen[row]] = entry
    for row in range(count):
        known = _products_of(s, chosen[row])
        algebra[row], algebra[_GRADIENT + row] = 0.0, known[s.places]
        for other in range(row + 1):
            algebra[_HESSIAN + row * SIDE + other] = known[chosen[other]]
    return s.loss_at_zero - _solve(s, count)


@inner
def fitted_loss(s: Any, count: int) -> float:
    """Go on from the weights of `estimated_loss` by Newton's method, and return the loss."""
    algebra = doubles(s.algebra)
    for term in range(count):
        algebra[term] = algebra[_STEP + term]
    # Those weights count as a step from ignoring the inputs, and are drawn back if they do clearly worse than that.
    algebra[_STEP] -= s.null_intercept
    lowest = s.null_loss + 1.0
    for _ in range(_NEWTON_STEPS):
        loss = _loss_at_weights(s, count)
        if loss < lowest:
            lowest = loss
            for row in range(count):
                _differentiate(s, row, row + 1, s.work)
            promised = _solve(s, count)
            if 2 * promised < _CONVERGED:
                return loss - promised
            for term in range(count):
                algebra[term] += algebra[_STEP + term]
        else:
            for term in range(count):
                algebra[_STEP + term] *= 0.5
                algebra[term] -= algebra[_STEP + term]
    return lowest


@inner
def make_leader(s: Any, count: int, loss: float) -> None:
    """Take the approximation about the program that was just fitted, so that its own estimate is its loss."""
    size, at = s.column_bytes, 0
    while at < size:
        # The residual is carried back along the quadratic to a score of zero, where every estimate starts.
        curvature = load(s.work + size + at)
        store(s.leader_slopes + at, load(s.work + at) + curvature * load(s.work + 2 * size + at))
        store(s.leader_slopes + size + at, curvature)
        at += BYTES
    for place in range(s.places):
        forget_products(s, place)
    s.loss_at_zero = 0.0
    s.loss_at_zero = loss - estimated_loss(s, count)
