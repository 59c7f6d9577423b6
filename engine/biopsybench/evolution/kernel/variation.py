"""Crossover and mutation. Each changes a program in place and returns its length.

A lone tree gets the paper's operators. A sum of terms also gains, loses and combines whole terms.
"""

import numpy as np
from numpy.random import Generator

from biopsybench.evolution.kernel.layout import ADD, CHOOSE, CONSTANT, INPUT, Rules, Scratch, compiled
from biopsybench.evolution.kernel.trees import (
    arity,
    below,
    copy,
    grow,
    make_leaf,
    measure,
    resize,
    subtree_end,
    term_start,
)

_ATTEMPTS = 8
NEW_BRANCH = 13
"""The most nodes in a branch that a mutation grows."""


@compiled
def create(program: np.ndarray, columns: int, rules: Rules, scratch: Scratch, rng: Generator) -> int:
    room = min(rules.max_length, len(program))
    least = rules.initial_depth
    length = grow(program, np.intp(0), room, least, min(least + below(3, rng), rules.max_depth), columns, scratch, rng)
    if rules.max_terms > 1:
        for _ in range(below(4, rng)):
            length = _trim(program, _add_term(program, length, columns, rules, scratch, rng), rules, rng)
    return length


@compiled
def cross(program: np.ndarray, length: int, mate: np.ndarray, mate_length: int, rules: Rules, rng: Generator) -> int:
    """Replace a subtree with one of the mate's, or take over one of its terms."""
    if rules.max_terms > 1 and rng.random() < 0.75:
        start = _any_term(mate, mate_length, rng)
        length = _graft(program, length, length, mate, start, subtree_end(mate, mate_length, start), rules) or length
        return _trim(program, length, rules, rng)
    for _ in range(_ATTEMPTS):
        place, start = _any_node(program, length, rng), _any_node(mate, mate_length, rng)
        grafted = _graft(program, length, place, mate, start, subtree_end(mate, mate_length, start), rules)
        if grafted:
            return _trim(program, grafted, rules, rng)
    return length


@compiled
def mutate(program: np.ndarray, length: int, columns: int, rules: Rules, scratch: Scratch, rng: Generator) -> int:
    branch, zero = scratch.branch, np.intp(0)
    place = below(length, rng)
    # The first two are the paper's.
    draw = rng.random() * (0.2 if rules.max_terms == 1 else 1.0)
    if draw < 0.1:
        _change_node(program, place, columns, rng)
    elif draw < 0.2:
        end = grow(branch, zero, np.intp(NEW_BRANCH), zero, np.intp(2), columns, scratch, rng)
        length = _graft(program, length, place, branch, zero, end, rules) or length
    elif draw < 0.35 and _nudge_constant(program, length, place, rng):
        pass
    elif draw < 0.6:
        length = _add_term(program, length, columns, rules, scratch, rng)
    elif draw < 0.68:
        length = _drop_term(program, length, rng)
    elif draw < 0.75:
        start = place + below(subtree_end(program, length, place) - place, rng)
        end = copy(branch, zero, program, start, subtree_end(program, length, start), zero)
        length = _graft(program, length, place, branch, zero, end, rules) or length
    else:
        end = _wrap(program, length, place, columns, scratch, rng)
        place = length if rng.random() < 0.3 else place
        length = _graft(program, length, place, branch, zero, end, rules) or length
    return _trim(program, length, rules, rng)


@compiled
def _graft(program: np.ndarray, length: int, place: int, donor: np.ndarray, start: int, end: int, rules: Rules) -> int:
    """Put a donor's subtree at `place`, or as a new term if that is the end. Return 0 if it would not fit."""
    old_end = subtree_end(program, length, place) if place < length else length
    level = np.intp(program[place].level) if place < length else 0
    change = (end - start) - (old_end - place)
    if length + change > len(program):
        return 0
    term, term_end = 0, length
    if rules.max_terms > 1:
        term = term_start(program, place) if place < length else length
        term_end = subtree_end(program, length, term) if place < length else length
    if term_end - term + change > rules.max_length:
        return 0
    for each in range(start, end):
        if level + donor[each].level - donor[start].level > rules.max_depth:
            return 0
    length = resize(program, length, old_end, change)
    copy(program, place, donor, start, end, level)
    if rules.max_terms > 1:
        program[term].value = 0.0
    return length


@compiled
def _any_node(program: np.ndarray, length: int, rng: Generator) -> int:
    """Prefer functions to leaves, as Koza does, since swapping leaves changes little."""
    place = below(length, rng)
    return place if program[place].code < INPUT else below(length, rng)


@compiled
def _any_term(program: np.ndarray, length: int, rng: Generator) -> int:
    return term_start(program, below(length, rng))


@compiled
def _change_node(program: np.ndarray, place: int, columns: int, rng: Generator) -> None:
    node = program[place]
    if node.code >= INPUT:
        make_leaf(program, place, columns, rng)
    elif node.code < ADD:
        node.code = 1 - node.code
    elif node.code < CHOOSE:
        node.code = ADD + below(CHOOSE - ADD, rng)


@compiled
def _nudge_constant(program: np.ndarray, length: int, place: int, rng: Generator) -> bool:
    for offset in range(length):
        node = program[(place + offset) % length]
        if node.code == CONSTANT:
            node.value += (rng.random() - 0.5) * rng.random() * (1 + abs(node.value))
            return True
    return False


@compiled
def _add_term(program: np.ndarray, length: int, columns: int, rules: Rules, scratch: Scratch, rng: Generator) -> int:
    most, zero = below(3, rng), np.intp(0)
    end = grow(scratch.branch, zero, np.intp(NEW_BRANCH), min(most, 1), most, columns, scratch, rng)
    return _graft(program, length, length, scratch.branch, zero, end, rules) or length


@compiled
def _drop_term(program: np.ndarray, length: int, rng: Generator) -> int:
    """Drop the lighter of two terms. One that has no weight yet is new, and is given its chance."""
    start, other = _any_term(program, length, rng), _any_term(program, length, rng)
    if program[start].value == 0 or 0 < abs(program[other].value) < abs(program[start].value):
        start = other
    end = subtree_end(program, length, start)
    return length if end - start == length else resize(program, length, end, start - end)


@compiled
def _trim(program: np.ndarray, length: int, rules: Rules, rng: Generator) -> int:
    while rules.max_terms > 1:
        terms, size = measure(program, length)
        if terms <= rules.max_terms and size <= rules.max_length:
            break
        length = _drop_term(program, length, rng)
    return length


@compiled
def _wrap(program: np.ndarray, length: int, place: int, columns: int, scratch: Scratch, rng: Generator) -> int:
    """Write a branch in which the subtree at `place` is one argument of a new function, and return its end."""
    branch, one = scratch.branch, np.intp(1)
    root = branch[0]
    root.code, root.column, root.value, root.level = below(INPUT, rng), 0, 0.0, 0
    kept, end = below(arity(root.code), rng), one
    for argument in range(arity(root.code)):
        if argument == kept or rng.random() < 0.25:
            start = place if argument == kept else _any_term(program, length, rng)
            end = copy(branch, end, program, start, subtree_end(program, length, start), one)
        else:
            depth = np.intp(rng.random() < 0.3)
            end = copy(
                branch, end, branch, end, grow(branch, end, np.intp(4), depth, depth, columns, scratch, rng), one
            )
    return end
