"""The generation loop of one island."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from biopsybench.compiled import kernel
from biopsybench.evolution.kernel.breeding import cross, grow, mutate
from biopsybench.evolution.kernel.losses import CARRIED, count_terms, fitted_cost, squared_error_cost
from biopsybench.evolution.kernel.nodes import copy_program, hash_of
from biopsybench.evolution.kernel.state import (
    FRONT_SIZES,
    SQUARED_ERROR,
    below,
    doubles,
    inner,
    integers,
    plain,
    uniform,
)

HISTORY = ("cost", "size", "diversity")
"""What is recorded of each generation: the best cost, the mean size and the share of distinct programs."""
_RECORDED = len(HISTORY)
BIRTH = 4
"""What is noted of each child: its hash, its size, whether it is new, and whether it is a clone."""
_KEY, _SIZE, _NEW, _CLONE = range(BIRTH)


@inner
def _tournament(s: Any) -> Any:
    costs, winner = doubles(s.parent_costs), below(s, s.population)
    for _ in range(s.tournament - 1):
        rival = below(s, s.population)
        winner = rival if costs[rival] < costs[winner] else winner
    return integers(s.parents + 8 * s.capacity * winner)


@inner
def _found(s: Any, child: Any) -> None:
    """Write a program of the first generation: ramped half-and-half, grown to fit the limits."""
    most = s.initial_depth + (s.initial_depth < s.max_depth) * below(s, plain(2))
    while True:
        grow(s, child, s.initial_depth, most, s.max_length, 1.0 if uniform(s) < 0.5 else 0.6)
        terms = count_terms(s, child)
        if terms <= s.max_terms and child[0] + 2 * (terms - 1) <= s.max_length:
            return


@inner
def _breed(s: Any, child: Any) -> None:
    parent, draft = _tournament(s), integers(s.draft)
    if uniform(s) < s.crossover and cross(s, parent, _tournament(s), draft):
        parent = draft
    if not (uniform(s) < s.mutation and mutate(s, parent, child)):
        copy_program(parent, child)


@inner
def _entry(s: Any, key: int) -> int:
    """Return the address of a program's cache entry: its hash, the generation that last had it, and its cost."""
    return s.cache + 24 * (key >> 32 & s.cache_mask)


@inner
def _make_children(s: Any) -> None:
    for place in range(s.population):
        child = integers(s.children + 8 * s.capacity * place)
        if s.generation == 0:
            _found(s, child)
        elif place == 0:
            copy_program(integers(s.parents + 8 * s.capacity * s.best), child)
        else:
            _breed(s, child)
        birth = integers(s.births + 8 * BIRTH * place)
        birth[_KEY] = hash_of(child, plain(1), child[0] + 1)
        birth[_SIZE] = child[0] + 2 * (count_terms(s, child) - 1)
    # In a loop of their own, the look-ups wait for memory together.
    for place in range(s.population):
        birth = integers(s.births + 8 * BIRTH * place)
        key = birth[_KEY]
        entry = integers(_entry(s, key))
        birth[_NEW], birth[_CLONE] = entry[0] != key, (entry[0] == key) & (entry[1] == s.generation)
        entry[0], entry[1] = key, s.generation


@inner
def _to_beat(s: Any, size: int) -> float:
    """Return the least cost so far of any program that is no larger."""
    costs, least = doubles(s.front_costs), np.inf
    for rank in range((size if size < FRONT_SIZES else FRONT_SIZES) + 1):
        least = costs[rank] if costs[rank] < least else least
    return least


@inner
def _cost_new_children(s: Any) -> bool:
    """Take all of them through one span of rows before the next, while it is in the cache. Return False if stopped."""
    costs, first = doubles(s.child_costs), plain(0)
    while first < s.column_bytes:
        for place in range(s.population):
            if integers(s.stop)[0]:
                return False
            birth = integers(s.births + 8 * BIRTH * place)
            if birth[_NEW]:
                child = integers(s.children + 8 * s.capacity * place)
                if s.loss == SQUARED_ERROR:
                    costs[place] = squared_error_cost(s, child, first, s.carried + CARRIED * place)
                else:
                    costs[place] = fitted_cost(s, child, _to_beat(s, birth[_SIZE]))
        first += s.span
    return True


@inner
def _succeed(s: Any) -> None:
    """Give every child its cost, bring the front and the history up to date, and make the children the parents."""
    costs = doubles(s.child_costs)
    best = sizes = distinct = longest = 0
    for place in range(s.population):
        birth = integers(s.births + 8 * BIRTH * place)
        entry, size = doubles(_entry(s, birth[_KEY])), birth[_SIZE]
        if birth[_NEW]:
            entry[2] = costs[place]
            rank = size if size < FRONT_SIZES else FRONT_SIZES
            if costs[place] < doubles(s.front_costs)[rank]:
                doubles(s.front_costs)[rank] = costs[place]
                copy_program(integers(s.children + 8 * s.capacity * place), integers(s.front + 8 * s.capacity * rank))
        costs[place] = np.inf if birth[_CLONE] and s.no_clones else entry[2]
        best = place if costs[place] < costs[best] else best
        longest = size if size > longest else longest
        sizes += size
        distinct += 1 - birth[_CLONE]
    record = doubles(s.history + 8 * _RECORDED * s.generation)
    record[0], record[1], record[2] = costs[best], sizes / s.population, distinct / s.population
    s.parents, s.children, s.parent_costs, s.child_costs = s.children, s.parents, s.child_costs, s.parent_costs
    s.best, s.longest = best, longest
    s.generation += 1


def _cached_for(sources: int) -> Any:
    """numba notices a change to this file alone, but its cache key includes a closure, which here names the others."""

    def advance(states: Any) -> int:
        """Make the next generations, up to `until`. Return early when stopped, or when programs need more room."""
        s = states[0]
        while s.generation <= s.until and s.longest <= s.roomy:
            _make_children(s)
            if not _cost_new_children(s):
                return 0
            _succeed(s)
        return sources

    return kernel(no_cfunc_wrapper=True)(advance)


_FILES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parents[1] / "primitives.py"]
advance = _cached_for(int(hashlib.sha256(b"".join(file.read_bytes() for file in _FILES)).hexdigest()[:15], 16))
