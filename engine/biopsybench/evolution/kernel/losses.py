"""What a program costs: its loss on the training rows, in nats, and the price of its nodes. Lower is better.

Identical rows are merged, so each has a number of `events` (cancers) and an `exposure` (cases, or time at risk).
"""

import math
from typing import Any

import numpy as np

from biopsybench.evolution.kernel.branches import recalled
from biopsybench.evolution.kernel.interpreter import compute
from biopsybench.evolution.kernel.lanes import BYTES, load, repeated, store, total
from biopsybench.evolution.kernel.nodes import ADD, INPUT, code_of, hash_of, subtree_end
from biopsybench.evolution.kernel.regression import estimated_loss, fitted_loss, forget_products, make_leader
from biopsybench.evolution.kernel.state import BINS, PARTIAL_AUC, doubles, inner, integers, plain, singles

CARRIED = 4 * BYTES
"""What a program takes from one span of rows to the next: three sums and their origin."""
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
def _kept_term(s: Any, program: Any, start: int, end: int) -> int:
    """Return the place of a term's standardised column. A new one replaces the one that has gone unused longest.

    `kept` holds each place's hash and last use. Equal columns share a signature, which is NaN on overflow.
    """
    kept, key, place = integers(s.kept), hash_of(program, start, end), plain(1)
    s.recalls += 1
    for other in range(1, s.places):
        if kept[2 * other] == key:
            kept[2 * other + 1] = s.recalls
            return other
    for other in range(2, s.places):
        place = other if kept[2 * other + 1] < kept[2 * place + 1] else place
    kept[2 * place], kept[2 * place + 1] = key, s.recalls
    forget_products(s, place)
    size, term = s.column_bytes, s.kept_columns + place * s.column_bytes
    column = compute(s, program, start, end, term, plain(0), size)
    mean, variance, product = _moments(s, column, plain(0), size, s.carried)
    doubles(s.signatures)[place] = mean + math.pi * variance + math.e * product
    scale, at = 1.0 / math.sqrt(variance) if variance > 0 else 0.0, 0
    while at < size:
        store(term + at, (load(column + at) - mean) * scale)
        at += BYTES
    return place


@inner
def fitted_cost(s: Any, program: Any, to_beat: float) -> float:
    """Return the loss with a weight fitted to each term and the price, or infinity on overflow.

    Most children are far worse than the cost `to_beat`, and an estimate ranks those well enough.
    """
    chosen, signatures = integers(s.chosen), doubles(s.signatures)
    count, start, price = plain(1), plain(1), 0.0
    while start <= program[0]:
        if s.max_terms > 1 and code_of(program[start]) == ADD:
            start += 1
            continue
        end = subtree_end(program, start)
        chosen[count] = _kept_term(s, program, start, end)
        signature = signatures[chosen[count]]
        if math.isnan(signature):
            return np.inf
        # The same term twice would halve its ridge penalty and say nothing new.
        for earlier in range(1, count):
            if signatures[chosen[earlier]] == signature:
                return np.inf
        count, start, price = count + 1, end, _with_price(s, program, start, end, price)
    estimate = estimated_loss(s, count) + price
    if estimate > to_beat + s.leeway:
        return estimate
    loss = fitted_loss(s, count)
    if loss + price < s.leader_cost:
        s.leader_cost = loss + price
        make_leader(s, count, loss)
    return price + (s.null_loss * (1.0 - _partial_auc(s)) if s.loss == PARTIAL_AUC else loss)
