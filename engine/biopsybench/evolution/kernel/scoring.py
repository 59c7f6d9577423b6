"""A program's cost: its penalised loss as a share of the loss without any input. Never NaN; infinite at worst."""

import math

import numpy as np

from biopsybench.evolution.kernel.interpreter import run
from biopsybench.evolution.kernel.lanes import STEP, address, load, spread, store, total
from biopsybench.evolution.kernel.layout import BLOCK, SQUARED_ERROR, Cases, Programs, Rules, Scratch, compiled
from biopsybench.evolution.kernel.trees import resize, subtree_end
from biopsybench.evolution.kernel.weighting import fit_weights

# Both in units of log-likelihood.
_TOLERANCE = 0.3
_HOPELESS = 1.0


@compiled
def score(programs: Programs, slot: int, parent_cost: float, cases: Cases, rules: Rules, scratch: Scratch) -> None:
    """Set a program's cost. This also tunes its weights, and drops terms that add nothing."""
    program, length = programs.nodes[slot], programs.length[slot]
    if rules.max_terms == 1 and rules.fitness == SQUARED_ERROR:
        loss = _unexplained(program, length, cases, scratch) * rules.null_loss
        loss += rules.term_cost + rules.node_cost * (length - 1)
    else:
        terms, length = _evaluate_terms(program, length, cases, scratch)
        loss = math.inf
        if terms:
            penalty = rules.term_cost * terms + rules.node_cost * (length - terms)
            bar = parent_cost * rules.null_loss + _HOPELESS - penalty
            scratch.weights[0] = programs.intercept[slot]
            loss = penalty + fit_weights(terms, cases, rules, scratch, _TOLERANCE, bar)
            programs.intercept[slot] = scratch.weights[0]
            term = 0
            for place in range(length):
                if program[place].level == 0:
                    term += 1
                    program[place].value = scratch.weights[term]
        programs.length[slot] = length
    programs.cost[slot] = loss / rules.null_loss if math.isfinite(loss) else math.inf


@compiled
def _varies(variance: float, mean: float) -> bool:
    """Whether an output is finite, and varies by more than float32's rounding."""
    return 1e-12 + 1e-8 * mean * mean < variance < 1e30


@compiled
def _unexplained(program: np.ndarray, length: int, cases: Cases, scratch: Scratch) -> float:
    """One minus the squared correlation of a lone tree with the outcome, which needs no weights to be fitted."""
    sums = squares = products = origin = 0.0
    for first in range(0, len(cases.weight), BLOCK):
        rows = min(BLOCK, len(cases.weight) - first)
        output, mask = run(program, np.intp(0), length, cases.columns, first, rows, scratch)
        if not mask:
            return math.inf
        if first == 0:
            origin = total(load(output)) / (STEP / 4)
        weight, outcome = address(cases.weight) + 4 * first, address(cases.outcome) + 4 * first
        block_sums = block_squares = block_products = spread(0)
        for i in range(0, 4 * rows, STEP):
            value = load(output + i) - origin
            weighted = value * load(weight + i)
            block_sums = block_sums + weighted
            block_squares = block_squares + weighted * value
            block_products = block_products + weighted * load(outcome + i)
        sums += total(block_sums)
        squares += total(block_squares)
        products += total(block_products)
    mean = sums / cases.total
    variance, covariance = squares / cases.total - mean * mean, products / cases.total - mean * cases.mean
    if not _varies(variance, origin + mean):
        return math.inf
    return 1 - covariance * covariance / (variance * cases.mean * (1 - cases.mean))


@compiled
def _evaluate_terms(program: np.ndarray, length: int, cases: Cases, scratch: Scratch) -> tuple[int, int]:
    """Fill `scratch.terms` and `scratch.weights`, and return how many terms and nodes are left."""
    terms, start = 0, np.intp(0)
    while start < length:
        end = subtree_end(program, length, start)
        mark = _standardise(program, start, end, address(scratch.terms[terms + 1]), cases, scratch)
        useful = mark >= 0
        for earlier in range(terms):
            useful &= abs(mark - scratch.marks[earlier]) > 2e-5
        if useful:
            scratch.marks[terms] = mark
            terms += 1
            scratch.weights[terms] = program[start].value if abs(program[start].value) < 1e3 else 0.0
            start = end
        elif end - start == length:
            break
        else:
            length = resize(program, length, end, start - end)
    return terms, length


@compiled
def _standardise(program: np.ndarray, start: int, end: int, out: int, cases: Cases, scratch: Scratch) -> float:
    """Write a term's output with mean 0 and variance 1. Return its mark, or -1 if it is constant or overflows."""
    weight, size = address(cases.weight), 4 * len(cases.weight)
    sums = spread(0)
    for first in range(0, len(cases.weight), BLOCK):
        rows = min(BLOCK, len(cases.weight) - first)
        output, mask = run(program, start, end, cases.columns, first, rows, scratch)
        if not mask:
            return -1.0
        for i in range(0, 4 * rows, STEP):
            value = load(output + i)
            sums = sums + value * load(weight + 4 * first + i)
            store(out + 4 * first + i, value)
    mean = total(sums) / cases.total
    squares = spread(0)
    for i in range(0, size, STEP):
        value = load(out + i) - mean
        squares = squares + value * value * load(weight + i)
    variance = total(squares) / cases.total
    if not _varies(variance, mean):
        return -1.0
    scale, mark = 1 / math.sqrt(variance), spread(0)
    for i in range(0, size, STEP):
        value = (load(out + i) - mean) * scale
        mark = mark + value * load(address(cases.probe) + i)
        store(out + i, value)
    return abs(total(mark))
