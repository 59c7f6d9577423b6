"""Computing a subtree for many rows at once.

An operand is an address and a mask, and row offset `at` is found at `address + (at & mask)`. So one loop serves a
whole column (every bit set), a scratch slot that is reused for each block of rows, and a constant (no bit set).
"""

import math
from typing import Any

import numpy as np

from biopsybench.evolution.kernel.lanes import (
    BYTES,
    doubled,
    exponent,
    load,
    magnitude,
    mantissa,
    repeated,
    store,
    where,
)
from biopsybench.evolution.kernel.nodes import (
    ADD,
    CONSTANT,
    DIV,
    EXP,
    GREATER,
    INPUT,
    LESS,
    LOG,
    MUL,
    SUB,
    arity_of,
    code_of,
    value_of,
)
from biopsybench.evolution.kernel.state import inlined, inner, integers
from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO

BLOCK_BYTES = 4096
"""Rows go through a program in blocks that keep its intermediate results in the first-level cache."""
INSTRUCTION = 5
"""A code, then the result and three operands."""
_SLOT, _COLUMN = 1, 2
"""An operand's kind, in the low bits of its address."""
_BOTTOM = 3
_BIT_COUNTS = sum(bits.bit_count() << 2 * bits for bits in range(8))

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2**23
"""Adding this to a float32 leaves the nearest whole number in the low bits."""


def _coefficients(function: Any, degree: int, low: float, high: float) -> tuple[Any, ...]:
    fitted = np.polynomial.Chebyshev.interpolate(function, degree, (low, high))
    return tuple(fitted.convert(kind=np.polynomial.Polynomial).coef.round(8).tolist())


# Both leave out the constant term, so that exp(0) is exactly 1 and log(1) exactly 0.
_E = _coefficients(lambda x: np.expm1(x * _LN2) / x, 4, -0.5, 0.5001)
_L = _coefficients(lambda x: np.log1p(x) / x, 6, 0.5**0.5 - 1, 2**0.5 - 1)


@inlined
def exp(x: Any) -> Any:
    x = where(x < EXP_LIMIT, x, EXP_LIMIT)
    x = where(x > -EXP_LIMIT, x, -EXP_LIMIT) * (1 / _LN2)
    whole = x + _ROUNDER
    x = x - (whole - _ROUNDER)
    return doubled(1.0 + x * (_E[0] + x * (_E[1] + x * (_E[2] + x * (_E[3] + x * _E[4])))), whole)


@inlined
def log(positive: Any) -> Any:
    x = mantissa(positive) - 1.0
    series = _L[0] + x * (_L[1] + x * (_L[2] + x * (_L[3] + x * (_L[4] + x * (_L[5] + x * _L[6])))))
    return exponent(positive) * _LN2 + x * series


@inner
def _assemble(s: Any, program: Any, start: int, end: int, first: int) -> int:
    """Write an instruction for each function, leave the result's operand on the stack, and return their number.

    It has no branch that depends on the program, because the processor could not predict one.
    """
    stack, instructions = integers(s.stack), integers(s.instructions)
    columns, column_bytes, slots = s.columns - INPUT * s.column_bytes + _COLUMN, s.column_bytes, s.slots + _SLOT
    # The codes after the inputs' are those of kept subtrees, whose columns hold only the rows from `first` on.
    first_kept, span = INPUT + s.inputs, s.span
    kept = s.kept_columns - first_kept * span - first + _COLUMN
    top, written, constants = _BOTTOM, 0, s.constants
    # A bit for each operand on the stack: whether it varies by row, and whether it holds a slot.
    varying = holding = 0
    while end > start:
        end -= 1
        code = code_of(program[end])
        arity = arity_of(code)
        taken = (1 << arity) - 1
        store(constants, repeated(value_of(program[end])))
        instructions[written + 2], instructions[written + 3] = stack[top - 1], stack[top - 2]
        instructions[written], instructions[written + 4] = code, stack[top - 3]
        # A function of constants alone is a constant, and is computed for one vector only.
        computed, is_input = np.int64(varying & taken != 0), np.int64(code >= INPUT)
        slots -= BLOCK_BYTES * (_BIT_COUNTS >> 2 * (holding & taken) & 3)
        column = (columns if code < first_kept else kept) + code * (column_bytes if code < first_kept else span)
        operand = (slots & -computed) | (column & -is_input)
        operand |= constants & (computed | is_input) - 1
        constants += BYTES & (computed | is_input) - 1
        slots += BLOCK_BYTES * computed
        varying, holding = varying >> arity << 1 | computed | is_input, holding >> arity << 1 | computed
        top += 1 - arity
        instructions[written + 1] = stack[top - 1] = operand
        written += INSTRUCTION * (code < CONSTANT)
    return written // INSTRUCTION


@inlined
def _located(operand: int) -> tuple[int, int]:
    return operand & -BYTES, -(operand >> 1 & 1) | (operand & _SLOT) * (BLOCK_BYTES - 1)


@inlined
def _execute(step: Any, first: int, last: int) -> None:
    code, (out, out_mask), (a, a_mask), (b, b_mask) = step[0], _located(step[1]), _located(step[2]), _located(step[3])
    at, last = first, last if out_mask else first + BYTES
    if code == ADD:
        while at < last:
            store(out + (at & out_mask), load(a + (at & a_mask)) + load(b + (at & b_mask)))
            at += BYTES
    elif code == SUB:
        while at < last:
            store(out + (at & out_mask), load(a + (at & a_mask)) - load(b + (at & b_mask)))
            at += BYTES
    elif code == MUL:
        while at < last:
            store(out + (at & out_mask), load(a + (at & a_mask)) * load(b + (at & b_mask)))
            at += BYTES
    elif code == DIV:
        while at < last:
            y = load(b + (at & b_mask))
            store(out + (at & out_mask), where(magnitude(y) < NEAR_ZERO, 0.0, load(a + (at & a_mask)) / y))
            at += BYTES
    elif code == LOG:
        while at < last:
            x = magnitude(load(a + (at & a_mask)))
            store(out + (at & out_mask), where(x < NEAR_ZERO, 0.0, log(x)))
            at += BYTES
    elif code == EXP:
        while at < last:
            store(out + (at & out_mask), exp(load(a + (at & a_mask))))
            at += BYTES
    elif code == LESS:
        while at < last:
            store(out + (at & out_mask), where(load(a + (at & a_mask)) < load(b + (at & b_mask)), 1.0, 0.0))
            at += BYTES
    elif code == GREATER:
        while at < last:
            store(out + (at & out_mask), where(load(a + (at & a_mask)) > load(b + (at & b_mask)), 1.0, 0.0))
            at += BYTES
    else:
        c, c_mask = _located(step[4])
        while at < last:
            chosen = where(load(a + (at & a_mask)) > 0.0, load(b + (at & b_mask)), load(c + (at & c_mask)))
            store(out + (at & out_mask), chosen)
            at += BYTES


@inner
def compute(s: Any, program: Any, start: int, end: int, out: int, first: int, last: int) -> int:
    """Compute a subtree between two row offsets, and return its column: `out`, or an input's own."""
    count = _assemble(s, program, start, end, first)
    if count == 0:
        address, mask = _located(integers(s.stack)[_BOTTOM])
        if mask:
            return address
        for at in range(first, last, BYTES):
            store(out + at, load(address))
        return out
    integers(s.instructions)[INSTRUCTION * (count - 1) + 1] = out + _COLUMN
    while first < last:
        block_end = first + BLOCK_BYTES if first + BLOCK_BYTES < last else last
        for place in range(count):
            _execute(integers(s.instructions + 8 * INSTRUCTION * place), first, block_end)
        first = block_end
    return out
