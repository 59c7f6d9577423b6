"""Fits the weights of a program's terms by Newton's method, with a ridge penalty."""

import math

from biopsybench.evolution.kernel.lanes import STEP, address, load, spread, store, total
from biopsybench.evolution.kernel.layout import BLOCK, PARTIAL_AUC, Cases, Rules, Scratch, compiled, entry_point
from biopsybench.evolution.kernel.losses import partial_auc, smooth_loss

_HALVINGS = 6


@entry_point
def fit_weights(terms: int, cases: Cases, rules: Rules, scratch: Scratch, tolerance: float, bar: float) -> float:
    """Improve `scratch.weights` until a step gains less than `tolerance`, and return the penalised loss.

    Most children are worse than their parent. One that cannot get under `bar` is left after a single step, with the
    loss that the step predicts.
    """
    weights, step = scratch.weights, scratch.step
    loss = _penalised_loss(terms, cases, rules, scratch)
    for _ in range(30):
        gain = _newton_step(terms, cases, rules.ridge, scratch)
        if not 0 < gain < math.inf:
            break
        for term in range(terms + 1):
            weights[term] += step[term]
        if loss - 1.5 * gain > bar and rules.fitness != PARTIAL_AUC:
            return loss - gain
        before, loss = loss, _penalised_loss(terms, cases, rules, scratch)
        for _ in range(_HALVINGS):
            if loss <= before + tolerance:
                break
            for term in range(terms + 1):
                step[term] /= 2
                weights[term] -= step[term]
            loss = _penalised_loss(terms, cases, rules, scratch)
        if not min(gain, before - loss) > tolerance:
            break
    if rules.fitness == PARTIAL_AUC and loss < math.inf:
        return rules.null_loss * (1 - partial_auc(cases, scratch))
    return loss


@compiled
def _penalised_loss(terms: int, cases: Cases, rules: Rules, scratch: Scratch) -> float:
    outputs, stride = address(scratch.terms), scratch.terms.strides[0]
    for i in range(0, 4 * len(cases.weight), STEP):
        score = spread(scratch.weights[0])
        for term in range(1, terms + 1):
            score = score + load(outputs + term * stride + i) * scratch.weights[term]
        store(address(scratch.score) + i, score)
    loss = smooth_loss(rules.fitness, cases, scratch)
    for term in range(1, terms + 1):
        loss += rules.ridge / 2 * scratch.weights[term] * scratch.weights[term]
    return loss


@compiled
def _newton_step(terms: int, cases: Cases, ridge: float, scratch: Scratch) -> float:
    """Leave the step in `scratch.step`, and return the fall in loss that it predicts."""
    hessian, step = scratch.hessian, scratch.step
    size = terms + 1
    for j in range(size):
        step[j] = -ridge * scratch.weights[j] if j else 0.0
        for k in range(j):
            hessian[j, k] = 0.0
        hessian[j, j] = 1e-4 + (ridge if j else 0.0)

    stride, weighted = scratch.terms.strides[0], address(scratch.slots)
    for first in range(0, len(cases.weight), BLOCK):
        span = 4 * min(BLOCK, len(cases.weight) - first)
        outputs = address(scratch.terms) + 4 * first
        residual, curvature = address(scratch.residual) + 4 * first, address(scratch.curvature) + 4 * first
        for j in range(size):
            slope = spread(0)
            for i in range(0, span, STEP):
                output = load(outputs + j * stride + i)
                slope = slope + output * load(residual + i)
                store(weighted + i, output * load(curvature + i))
            step[j] += total(slope)
            # Two columns at a time share the loads of the weighted one. An odd one out is computed twice.
            for k in range(0, j + 1, 2):
                other = min(k + 1, j)
                left = right = spread(0)
                for i in range(0, span, STEP):
                    output = load(weighted + i)
                    left = left + output * load(outputs + k * stride + i)
                    right = right + output * load(outputs + other * stride + i)
                hessian[j, k] += total(left)
                if other > k:
                    hessian[j, other] += total(right)

    # Cholesky's factor in place, since numpy's solvers allocate. Its diagonal is kept inverted.
    gain = 0.0
    for j in range(size):
        for k in range(j + 1):
            value = hessian[j, k]
            for m in range(k):
                value -= hessian[j, m] * hessian[k, m]
            hessian[j, k] = value * hessian[k, k] if k < j else 1 / math.sqrt(max(value, 1e-4))
        for k in range(j):
            step[j] -= hessian[j, k] * step[k]
        step[j] *= hessian[j, j]
        gain += step[j] * step[j] / 2
    for j in range(size - 1, -1, -1):
        for k in range(j + 1, size):
            step[j] -= hessian[k, j] * step[k]
        step[j] *= hessian[j, j]
    return gain
