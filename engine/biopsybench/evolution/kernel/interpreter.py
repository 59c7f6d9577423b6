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
INSTRUCTION = 9
"""A code, then the address and mask of the result and of three operands."""

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2**23
"""Adding this to a float32 leaves the nearest whole number in the low bits."""


def _coefficients(function: Any, degree: int, low: float, high: float) -> tuple[float, ...]:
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
def _assemble(s: Any, program: Any, start: int, end: int) -> int:
    """Write an instruction for each function, leave the result's operand on the stack, and return their number.

    It has no branch that depends on the program, because the processor could not predict one.
    """
    stack, instructions = integers(s.stack), integers(s.instructions)
    columns, column_bytes, constants, slots = s.columns, s.column_bytes, s.constants, s.slots
    top, written = 6, 0
    for back in range(end - start):
        node = program[end - 1 - back]
        code = code_of(node)
        arity = arity_of(code)
        own = constants + back * BYTES
        store(own, repeated(value_of(node)))
        first, second, third = stack[top - 1], stack[top - 3], stack[top - 5]
        instructions[written] = code
        instructions[written + 3], instructions[written + 4] = stack[top - 2], first
        instructions[written + 5], instructions[written + 6] = stack[top - 4], second
        instructions[written + 7], instructions[written + 8] = stack[top - 6], third
        top -= 2 * arity
        # A function of constants alone is a constant, and is computed for one vector only.
        varies = -np.int64(((first & -(arity > 0)) | (second & -(arity > 1)) | (third & -(arity > 2))) != 0)
        is_input = -np.int64(code >= INPUT)
        address = own + (varies & (slots + (top - 6) * (BLOCK_BYTES // 2) - own))
        address += is_input & (columns + (code - INPUT) * column_bytes - own)
        mask = is_input | (varies & (BLOCK_BYTES - 1))
        instructions[written + 1], instructions[written + 2] = address, mask
        stack[top], stack[top + 1] = address, mask
        top += 2
        written += INSTRUCTION * (code < CONSTANT)
    return written // INSTRUCTION


@inner
def _execute(step: Any, first: int, last: int) -> None:
    code, out, out_mask, a, a_mask, b, b_mask = step[0], step[1], step[2], step[3], step[4], step[5], step[6]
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
        c, c_mask = step[7], step[8]
        while at < last:
            chosen = where(load(a + (at & a_mask)) > 0.0, load(b + (at & b_mask)), load(c + (at & c_mask)))
            store(out + (at & out_mask), chosen)
            at += BYTES


@inner
def compute(s: Any, program: Any, start: int, end: int, out: int, first: int, last: int) -> int:
    """Compute a subtree between two row offsets, and return its column: `out`, or an input's own."""
    count = _assemble(s, program, start, end)
    if count == 0:
        address, mask = integers(s.stack)[6], integers(s.stack)[7]
        if mask:
            return address
        for at in range(first, last, BYTES):
            store(out + at, load(address))
        return out
    root = integers(s.instructions + 8 * INSTRUCTION * (count - 1))
    root[1], root[2] = out, -1
    while first < last:
        block_end = first + BLOCK_BYTES if first + BLOCK_BYTES < last else last
        for place in range(count):
            _execute(integers(s.instructions + 8 * INSTRUCTION * place), first, block_end)
        first = block_end
    return out
