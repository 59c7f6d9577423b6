"""Making programs: random growth, crossover and mutation. Each change is a graft, which alone enforces the limits."""

import math
from typing import Any

import numpy as np

from biopsybench.evolution.kernel.interpreter import compute
from biopsybench.evolution.kernel.lanes import BYTES
from biopsybench.evolution.kernel.losses import count_terms
from biopsybench.evolution.kernel.nodes import (
    ADD,
    CHOOSE,
    CONSTANT,
    DEPTH,
    DIV,
    GREATER,
    INPUT,
    LESS,
    LOG,
    MUL,
    SUB,
    arity_of,
    code_of,
    constant,
    copy_nodes,
    subtree_end,
    value_of,
)
from biopsybench.evolution.kernel.state import below, inner, integers, plain, singles, uniform

REGROW, ADD_TERM, REPLACE_TERM, REPLACE, PRUNE, RELABEL, NUDGE, WRAP = range(8)
MOVE_TABLE = 20
"""`moves` lists this many mutations, from which one is drawn."""
FRAGMENT_ROOM = 64
_ATTEMPTS = 8


@inner
def _graft(s: Any, parent: Any, at: int, donor: Any, start: int, child: Any) -> bool:
    """Write the parent with its subtree at `at` replaced by the donor's at `start`, unless that breaks a limit."""
    end, donor_end = subtree_end(parent, at), subtree_end(donor, start)
    length = parent[0] - (end - at) + (donor_end - start)
    if length > s.max_length:
        return False
    shift = (parent[at] & DEPTH) - (donor[start] & DEPTH)
    copy_nodes(parent, plain(0), child, plain(0), at)
    while start < donor_end:
        child[at] = donor[start] + shift
        if child[at] & DEPTH > s.max_depth:
            return False
        at, start = at + 1, start + 1
    copy_nodes(parent, end, child, at, parent[0] + 2 - end)
    child[0] = length
    terms = count_terms(s, child)
    # Every term but one will be multiplied by a weight, which takes two more nodes.
    return terms <= s.max_terms and length + 2 * (terms - 1) <= s.max_length


@inner
def _random_input(s: Any) -> int:
    return INPUT + below(s, s.inputs) << 8


@inner
def _typical_value(s: Any, program: Any, start: int, end: int) -> int:
    """Return a constant node with a subtree's value in a random row, so that it suits the inputs' own units."""
    row = below(s, s.rows)
    first = 4 * row & -BYTES
    value = singles(compute(s, program, start, end, s.work, first, first + BYTES))[row]
    return constant(value if math.fabs(value) < 1e30 else np.float32(1))


@inner
def _random_leaf(s: Any) -> int:
    kind = uniform(s)
    if kind < 0.75:
        return _random_input(s)
    if kind < 0.875:
        return constant(np.float32(np.int64(400 * uniform(s)) / 100 - 2))
    return constant(singles(s.columns + below(s, s.inputs) * s.column_bytes)[below(s, s.rows)])


@inner
def grow(s: Any, program: Any, least: int, most: int, room: int, branching: float) -> None:
    """Write a random tree of at most `room` nodes, whose depth is between `least` and `most`."""
    # A hole is twice its depth, plus 1 on the one path that must reach the least depth.
    holes = integers(s.holes)
    holes[0], open_holes, length, owed = 1, 1, 0, least
    while open_holes:
        open_holes -= 1
        depth, forced = holes[open_holes] >> 1, holes[open_holes] & 1 and owed > 0
        length += 1
        owed -= forced
        code = below(s, plain(CONSTANT))
        fits = length + open_holes + arity_of(code) + owed <= room
        if forced and not fits:
            code = LOG + below(s, plain(2))
        if forced or (fits and depth < most and uniform(s) < branching):
            program[length] = code << 8 | depth
            deep = below(s, arity_of(code)) if forced else -1
            for operand in range(arity_of(code)):
                holes[open_holes] = 2 * depth + 2 + (operand == deep)
                open_holes += 1
        else:
            program[length] = _random_leaf(s) | depth
    program[0], program[length + 1] = length, 0


@inner
def _factor(s: Any, fragment: Any, at: int, depth: int) -> int:
    """Write an input as it is, against a threshold, less a typical value, or as its log. Return the next place."""
    kind = uniform(s)
    if kind < 0.5:
        fragment[at] = _random_input(s) | depth
        return at + 1
    fragment[at] = (LOG if kind < 0.55 else SUB if kind < 0.75 else LESS if kind < 0.875 else GREATER) << 8 | depth
    fragment[at + 1] = _random_input(s) | depth + 1
    if kind < 0.55:
        return at + 2
    fragment[at + 2] = _typical_value(s, fragment, at + 1, at + 2) | depth + 1
    return at + 3


@inner
def _term(s: Any, fragment: Any, at: int, depth: int) -> int:
    """Write a factor, or the product or ratio of two. Return the next place."""
    kind = uniform(s)
    if kind < 0.65:
        return _factor(s, fragment, at, depth)
    fragment[at] = (MUL if kind < 0.9 else DIV) << 8 | depth
    return _factor(s, fragment, _factor(s, fragment, at + 1, depth + 1), depth + 1)


@inner
def _wrap(s: Any, parent: Any, start: int, code: int, fragment: Any) -> int:
    """Write a function that has the parent's subtree as one operand and new ones as the others."""
    end, arity = subtree_end(parent, start), arity_of(code)
    kept = below(s, arity) if code in (DIV, CHOOSE) else 0
    fragment[1], at = code << 8, plain(2)
    for operand in range(arity):
        if operand == kept:
            for place in range(end - start):
                fragment[at + place] = parent[start + place] + 1 - (parent[start] & DEPTH)
            at += end - start
        elif code == ADD:
            at = _term(s, fragment, at, plain(1))
        elif code != MUL and code != DIV and (operand > 0) and uniform(s) < 0.7:
            fragment[at] = _typical_value(s, parent, start, end) | 1
            at += 1
        else:
            at = _factor(s, fragment, at, plain(1))
    return at


@inner
def mutate(s: Any, parent: Any, child: Any) -> bool:
    fragment = integers(s.fragment)
    for _ in range(_ATTEMPTS):
        move, at = integers(s.moves)[below(s, plain(MOVE_TABLE))], 1 + below(s, parent[0])
        if move == NUDGE:
            for _ in range(parent[0]):
                if code_of(parent[at]) != CONSTANT:
                    at = at % parent[0] + 1
        elif move == ADD_TERM or move == REPLACE_TERM:  # noqa: SIM109
            drawn, at = at, plain(1)
            while code_of(parent[at]) == ADD or subtree_end(parent, at) <= drawn:
                at = at + 1 if code_of(parent[at]) == ADD else subtree_end(parent, at)
        code = code_of(parent[at])
        donor, start, end = fragment, plain(1), plain(2)
        if move == REGROW:
            grow(s, fragment, plain(0), 1 + below(s, plain(3)), plain(FRAGMENT_ROOM - 2), 0.8)
            end = fragment[0] + 1
        elif move == REPLACE or move == REPLACE_TERM:  # noqa: SIM109
            end = _term(s, fragment, start, plain(0))
        elif move == WRAP or move == ADD_TERM:  # noqa: SIM109
            end = _wrap(s, parent, at, below(s, plain(CONSTANT)) if move == WRAP else ADD, fragment)
        elif code == CONSTANT:
            step = (2 * uniform(s) - 1) * math.exp(-4 * uniform(s))
            fragment[1] = constant(np.float32(value_of(parent[at]) * (1 + step)))
        elif code >= INPUT:
            fragment[1] = _random_input(s)
        elif move == PRUNE:
            donor, start = parent, at + 1
            for _ in range(below(s, arity_of(code))):
                start = subtree_end(parent, start)
        else:
            end = 1 + subtree_end(parent, at) - at
            copy_nodes(parent, at, fragment, start, end - 1)
            other = below(s, plain(CONSTANT))
            if arity_of(other) != arity_of(code):
                continue
            fragment[1] += other - code << 8
        fragment[end] = 0
        if _graft(s, parent, at, donor, start, child):
            return True
    return False


@inner
def cross(s: Any, parent: Any, donor: Any, child: Any) -> bool:
    at = 1 + below(s, parent[0])
    for _ in range(_ATTEMPTS):  # noqa: SIM110
        if _graft(s, parent, at, donor, 1 + below(s, donor[0]), child):
            return True
    return False
