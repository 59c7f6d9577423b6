"""What a program costs: its loss on the training rows, in nats, and the price of its nodes. Lower is better.

Identical rows are merged, so each has a number of `events` (cancers) and an `exposure` (cases, or time at risk).
"""

import math
from typing import Any

import numpy as np

from biopsybench.evolution.kernel.branches import recalled
from biopsybench.evolution.kernel.interpreter import compute, exp, log
from biopsybench.evolution.kernel.lanes import BYTES, load, magnitude, repeated, store, total, where
from biopsybench.evolution.kernel.nodes import ADD, INPUT, code_of, subtree_end
from biopsybench.evolution.kernel.state import (
    BINS,
    HAZARD,
    PARTIAL_AUC,
    doubles,
    inner,
    plain,
    singles,
)
from biopsybench.evolution.primitives import EXP_LIMIT, MAX_TERMS

SIDE = MAX_TERMS + 4
"""`algebra` holds the weights, the gradient, the Newton step and then the Hessian, in rows of this length."""
_GRADIENT, _STEP, _HESSIAN = SIDE, 2 * SIDE, 3 * SIDE
CARRIED = 4 * BYTES
"""What a program takes from one span of rows to the next: three sums and their origin."""
_NEWTON_STEPS = 20
_CONVERGED = 0.1
_ROUNDING_NOISE = 1e-10
"""A variance below this share of the squared mean is float32 rounding, which the search must not learn from."""
_MISSED_SHARE = 0.1
_LOG_ODDS_SPAN = 16.0


@inner
def _moments(s: Any, column: int, first: int, last: int, carried: int) -> tuple[float, float, float]:
    """Return a column's mean, its variance (0 if it is constant, NaN if it overflowed) and its sum with the events.

    They are whole after the last span of rows. From one span to the next, the sums wait at `carried`.
    """
    origin = singles(carried + 3 * BYTES if first else column)[0]
    sums = squares = products = repeated(0.0)
    if first:
        sums, squares, products = load(carried), load(carried + BYTES), load(carried + 2 * BYTES)
    at = first
    while at < last:
        x = load(column + at) - origin
        weighted = x * load(s.exposure + at)
        sums += weighted
        squares += weighted * x
        products += x * load(s.events + at)
        at += BYTES
    if last < s.column_bytes:
        store(carried, sums)
        store(carried + BYTES, squares)
        store(carried + 2 * BYTES, products)
        store(carried + 3 * BYTES, repeated(origin))
    shift = total(sums) / s.total_exposure
    variance, mean = total(squares) / s.total_exposure - shift * shift, origin + shift
    if variance <= _ROUNDING_NOISE * mean * mean + 1e-30:
        variance = 0.0
    return mean, variance if variance < np.inf else np.nan, total(products) - shift * s.total_events


@inner
def _loss_at_weights(s: Any, count: int) -> float:
    """Return the penalised loss, and leave each row's residual, curvature and linear score in `work`."""
    weights, size = doubles(s.algebra), s.column_bytes
    losses = repeated(0.0)
    at = 0
    while at < size:
        score = repeated(weights[0])
        for term in range(1, count):
            score += load(s.terms + term * size + at) * weights[term]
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
def _newton_step(s: Any, count: int) -> float:
    """Solve for the step, and return twice the fall in loss that it promises."""
    algebra, size = doubles(s.algebra), s.column_bytes
    for row in range(count):
        line, other = _HESSIAN + row * SIDE, 0
        # Four columns at a time keep the multipliers busy. Those past `row` are computed and never read.
        while other <= row:
            gradient = a = b = c = d = repeated(0.0)
            own, others, at = s.terms + row * size, s.terms + other * size, 0
            while at < size:
                x = load(own + at)
                gradient += x * load(s.work + at)
                x = x * load(s.work + size + at)
                a += x * load(others + at)
                b += x * load(others + size + at)
                c += x * load(others + 2 * size + at)
                d += x * load(others + 3 * size + at)
                at += BYTES
            algebra[line + other], algebra[line + other + 1] = total(a), total(b)
            algebra[line + other + 2], algebra[line + other + 3] = total(c), total(d)
            algebra[_GRADIENT + row] = total(gradient) - s.ridge * algebra[row] * (row > 0)
            other += 4
        algebra[line + row] += s.ridge * (row > 0) + 1e-6 * s.total_exposure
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
    return promised


@inner
def _fitted_loss(s: Any, count: int) -> float:
    """Fit a weight to each standardised term by Newton's method, and return the loss."""
    algebra = doubles(s.algebra)
    for term in range(count):
        algebra[term] = algebra[_STEP + term] = 0.0
    algebra[0] = s.null_intercept
    lowest = np.inf
    for _ in range(_NEWTON_STEPS):
        loss = _loss_at_weights(s, count)
        if loss < lowest:
            lowest = loss
            promised = _newton_step(s, count)
            if promised < _CONVERGED:
                return loss - 0.5 * promised
            for term in range(count):
                algebra[term] += algebra[_STEP + term]
        else:
            for term in range(count):
                algebra[_STEP + term] *= 0.5
                algebra[term] -= algebra[_STEP + term]
    return lowest


@inner
def _partial_auc(s: Any) -> float:
    """Return the mean specificity at sensitivities of 0.9 and above. Binning the scores spares a sort."""
    scores, events, exposure = singles(s.work + 2 * s.column_bytes), singles(s.events), singles(s.exposure)
    bins = doubles(s.bins)
    for place in range(2 * BINS):
        bins[place] = 0.0
    for row in range(s.rows):
        position = ((scores[row] - s.null_intercept) / _LOG_ODDS_SPAN + 0.5) * BINS
        place = 2 * int(BINS - 1.0 if position > BINS - 1 else position if position > 0 else 0.0)
        bins[place] += events[row]
        bins[place + 1] += exposure[row] - events[row]
    allowed = left = _MISSED_SHARE * s.total_events
    area = cleared = 0.0
    for place in range(BINS):
        positives, negatives = bins[2 * place], bins[2 * place + 1]
        if positives >= left:
            area += left * (cleared + 0.5 * negatives * left / positives)
            break
        area += positives * (cleared + 0.5 * negatives)
        left -= positives
        cleared += negatives
    return area / (allowed * (s.total_exposure - s.total_events))


@inner
def count_terms(s: Any, program: Any) -> int:
    """Return how many summands at the top of a program get a weight of their own."""
    terms, at = 1, plain(1)
    while s.max_terms > 1 and at <= program[0]:
        if code_of(program[at]) == ADD:
            terms += 1
            at += 1
        else:
            at = subtree_end(program, at)
    return terms


@inner
def _with_price(s: Any, program: Any, start: int, end: int, price: float) -> float:
    prices = doubles(s.prices)
    while prices[INPUT] > 0 and start < end:
        code = code_of(program[start])
        price += prices[code if code < INPUT else INPUT]
        start += 1
    return price


@inner
def squared_error_cost(s: Any, program: Any, first: int, carried: int) -> float:
    """Take in one more span of rows. After the last, return the loss and the price, or infinity on overflow."""
    last = first + s.span if first + s.span < s.column_bytes else s.column_bytes
    _, variance, product = _moments(s, recalled(s, program, first, last), first, last, carried)
    scale = 1.0 / math.sqrt(variance) if variance > 0 else 0.0
    explained = product * scale * product * scale / (s.total_events * (s.total_exposure - s.total_events))
    price = _with_price(s, program, plain(1), program[0] + 1, 0.0)
    return s.null_loss * (1.0 - explained) + price if variance >= 0 and explained < 1.001 else np.inf


@inner
def fitted_cost(s: Any, program: Any) -> float:
    """Return the loss with a weight fitted to each term and the price, or infinity on overflow."""
    size, signatures = s.column_bytes, doubles(s.algebra)
    count, start, price = plain(1), plain(1), 0.0
    while start <= program[0]:
        if s.max_terms > 1 and code_of(program[start]) == ADD:
            start += 1
            continue
        end, term = subtree_end(program, start) if start > 1 else program[0] + 1, s.terms + count * size
        column = compute(s, program, start, end, term, plain(0), size)
        mean, variance, product = _moments(s, column, plain(0), size, s.carried)
        if not variance >= 0:
            return np.inf
        price = _with_price(s, program, start, end, price)
        scale = 1.0 / math.sqrt(variance) if variance > 0 else 0.0
        # The same term twice would halve its ridge penalty and say nothing new.
        signatures[count] = mean + math.pi * variance + math.e * product
        for earlier in range(1, count):
            if signatures[earlier] == signatures[count]:
                return np.inf
        at = 0
        while at < size:
            store(term + at, (load(column + at) - mean) * scale)
            at += BYTES
        count, start = count + 1, end
    loss = _fitted_loss(s, count)
    if s.loss == PARTIAL_AUC:
        loss = s.null_loss * (1.0 - _partial_auc(s))
    return loss + price if loss < np.inf else np.inf
