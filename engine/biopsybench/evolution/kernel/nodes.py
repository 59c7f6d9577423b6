"""A program in the kernel: a row of int64 holding its length, its nodes in DEAP's prefix order, and a closing 0.

A node packs its depth (8 bits), its code (24 bits) and, for a constant, a float32. With the depth at hand, a subtree
ends at the next node that is no deeper, and a graft never has to revisit its ancestors.
"""

from typing import Any

import numpy as np
from deap import gp
from llvmlite import ir
from numba import types

from biopsybench.evolution import trees
from biopsybench.evolution.kernel.lanes import BYTES, intrinsic, load, spread, store
from biopsybench.evolution.kernel.state import GOLDEN, address_of, inner, mixed, plain
from biopsybench.evolution.primitives import PRIMITIVES

LOG, EXP, ADD, SUB, MUL, DIV, LESS, GREATER, CHOOSE, CONSTANT, INPUT = range(len(PRIMITIVES) + 2)
"""The codes. Input number k is INPUT + k."""
DEPTH = 0xFF
OVERRUN = BYTES // 8
"""How many nodes may be read and written past the end."""
_ARITIES = sum(each.arity << 2 * code for code, each in enumerate(PRIMITIVES.values()))
KINDS = (*PRIMITIVES, "constant", "input")


@intrinsic
def code_of(typing: Any, node: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.and_(builder.lshr(values[0], values[0].type(8)), values[0].type(0xFFFFFF))

    return types.int64(types.int64), lower


@intrinsic
def value_of(typing: Any, node: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        high = builder.trunc(builder.lshr(values[0], values[0].type(32)), ir.IntType(32))
        return builder.bitcast(high, ir.FloatType())

    return types.float32(types.int64), lower


@intrinsic
def constant(typing: Any, value: Any) -> Any:
    """Return the node, at depth 0, for a number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.zext(builder.bitcast(values[0], ir.IntType(32)), ir.IntType(64))
        return builder.or_(builder.shl(bits, bits.type(32)), bits.type(CONSTANT << 8))

    return types.int64(types.float32), lower


@inner
def arity_of(code: int) -> int:
    return _ARITIES >> 2 * (code if code < CONSTANT else CONSTANT) & 3


@intrinsic
def _deeper(typing: Any, address: Any, depth: Any) -> Any:
    """Count the nodes in a row that lie below a depth, up to `OVERRUN`. One comparison spares a mispredicted loop."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(64), OVERRUN)
        depths = builder.and_(builder.load(builder.inttoptr(values[0], kind.as_pointer()), align=8), kind(DEPTH))
        ended = builder.icmp_signed("<=", depths, spread(builder, values[1], OVERRUN))
        count = builder.cttz(builder.bitcast(ended, ir.IntType(OVERRUN)), ir.IntType(1)(0))
        return builder.zext(count, ir.IntType(64))

    return types.int64(types.int64, types.int64), lower


@inner
def subtree_end(program: Any, start: int) -> int:
    end, count = start + 1, OVERRUN
    while count == OVERRUN:
        count = _deeper(address_of(program) + 8 * end, program[start] & DEPTH)
        end += count
    return end


@inner
def hash_of(program: Any, start: int, end: int) -> Any:
    """Hash a subtree. It is the same at whatever depth the subtree sits."""
    digest, depth = np.uint64(0), program[start] & DEPTH
    for place in range(end - start):
        digest += mixed(np.uint64(program[start + place] - depth) + np.uint64(place) * GOLDEN)
    return np.int64(mixed(digest))


@inner
def copy_nodes(source: Any, start: int, target: Any, at: int, count: int) -> None:
    done = 0
    while done < count:
        store(address_of(target) + 8 * (at + done), load(address_of(source) + 8 * (start + done)))
        done += OVERRUN


@inner
def copy_program(source: Any, target: Any) -> None:
    copy_nodes(source, plain(0), target, plain(0), source[0] + 2)


def unpack(row: np.ndarray) -> gp.PrimitiveTree:
    nodes = row[1 : row[0] + 1]
    codes, values = (nodes >> 8 & 0xFFFFFF).tolist(), (nodes >> 32).astype(np.int32).view(np.float32)
    # The shortest decimal of a float32 is the value as the data had it, so a threshold keeps its side in float64.
    return trees.from_tokens(
        KINDS[code] if code < CONSTANT else float(str(value)) if code == CONSTANT else f"ARG{code - INPUT}"
        for code, value in zip(codes, values, strict=True)
    )
