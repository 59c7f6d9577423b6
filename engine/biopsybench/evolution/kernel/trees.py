"""Measuring, growing and splicing programs in place."""

import numpy as np
from numpy.random import Generator

from biopsybench.evolution.kernel.layout import ADD, CHOOSE, CONSTANT, DIV, INPUT, MUL, Scratch, compiled, inlined

_CONSTANT_SHARE = 0.2


@inlined
def below(limit: int, rng: Generator) -> int:
    return int(rng.random() * limit)


@inlined
def arity(code: int) -> int:
    return 0 if code >= INPUT else 1 + (code >= ADD) + (code == CHOOSE)


@compiled
def subtree_end(program: np.ndarray, length: int, start: int) -> int:
    end = start + 1
    while end < length and program[end].level > program[start].level:
        end += 1
    return end


@compiled
def term_start(program: np.ndarray, place: int) -> int:
    while program[place].level:
        place -= 1
    return place


@compiled
def measure(program: np.ndarray, length: int) -> tuple[int, int]:
    """Return the number of terms, and of nodes in the tree that adds them up.

    A term's weight joins the scale of its first factor where that is a leaf, and otherwise takes two nodes.
    """
    terms = apart = 0
    for start in range(length):
        if program[start].level == 0:
            first = start
            while MUL <= program[first].code <= DIV:
                first += 1
            terms += 1
            apart += program[first].code < INPUT
    return terms, length if terms == 1 else length + terms - 1 + 2 * apart


@compiled
def copy(target: np.ndarray, at: int, source: np.ndarray, start: int, end: int, level: int) -> int:
    """Copy whole subtrees so that the first root is at `level`, and return where they end in the target."""
    shift = level - source[start].level
    for offset in range(end - start):
        place = np.uint64(at + offset)
        target[place] = source[np.uint64(start + offset)]
        target[place].level += shift
    return at + end - start


@compiled
def resize(program: np.ndarray, length: int, end: int, change: int) -> int:
    """Move everything from `end` on by `change` places, and return the new length."""
    if change > 0:
        for place in range(length - 1, end - 1, -1):
            program[np.uint64(place + change)] = program[np.uint64(place)]
    elif change < 0:
        for place in range(end, length):
            program[np.uint64(place + change)] = program[np.uint64(place)]
    return length + change


@compiled
def make_leaf(program: np.ndarray, place: int, columns: int, rng: Generator) -> None:
    node = program[place]
    node.code = CONSTANT if rng.random() < _CONSTANT_SHARE else INPUT
    node.column = below(columns, rng) if node.code == INPUT else 0
    node.value = (below(401, rng) - 200) / 100 if node.code == CONSTANT else 0.0


@compiled
def grow(
    program: np.ndarray, at: int, room: int, least: int, most: int, columns: int, scratch: Scratch, rng: Generator
) -> int:
    """Write a random tree from `at`, `least` to `most` levels deep and of at most `room` nodes. Return its end."""
    open_levels = scratch.open_levels
    open_levels[0] = 0
    waiting, place = 1, at
    while waiting:
        waiting -= 1
        level = open_levels[waiting]
        # The first branch is the one that is sure to reach the least depth, and keeps room to do so.
        owed = max(least - level, 0) if place - at == level else 0
        spare = room - (place - at) - waiting - max(owed, 1)
        code = below(INPUT, rng)
        if owed and arity(code) > spare:
            code = below(ADD, rng)
        if owed or (level < most and arity(code) <= spare and rng.random() < (0.75 if level < least else 0.4)):
            node = program[place]
            node.code, node.column, node.value = code, 0, 0.0
            for _ in range(arity(code)):
                open_levels[waiting] = level + 1
                waiting += 1
        else:
            make_leaf(program, place, columns, rng)
        program[place].level = level
        place += 1
    return place
