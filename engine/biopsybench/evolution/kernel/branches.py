"""Keeping the values of subtrees that many programs share, so that a child costs little more than what is new in it.

A subtree's hash gives it one place among the kept columns. It earns that place by being computed again and again,
because most subtrees are never met twice. `kept` holds, for each place, the hash plus the offset of the span of rows,
and the leaf that stands for the subtree. What is kept changes the time that a search takes, and never its result.
"""

from typing import Any

import numpy as np

from biopsybench.evolution.kernel.interpreter import compute
from biopsybench.evolution.kernel.nodes import DEPTH, INPUT, constant, subtree_end
from biopsybench.evolution.kernel.state import GOLDEN, inner, integers, mixed, plain, singles

TALLIES = 2048
"""How many subtrees can be on their way to a place."""
_SAMPLED = 8
"""One program in this many has its subtrees tallied. Counting them all would cost more than it saves."""
_WORTH_KEEPING = 16
"""The nodes that must have been spent on a subtree. One sighting counts for at most half of them."""


def powers(count: int) -> np.ndarray:
    """Return the powers of the rolling hash's multiplier, from the first."""
    return np.full(count, GOLDEN).cumprod()


@inner
def _place_of(key: int, places: int) -> int:
    return (key >> 32 & 0xFFFFFFFF) * places >> 32


@inner
def _roll(s: Any, program: Any) -> None:
    """Hash the nodes before each place. A subtree's hash follows from those at its two ends."""
    hashes, rolling = integers(s.hashes), np.uint64(0)
    hashes[1] = 0
    for at in range(program[0]):
        rolling = rolling * GOLDEN + mixed(np.uint64(program[at + 1] | DEPTH))
        hashes[at + 2] = rolling


@inner
def _abridge(s: Any, program: Any, first: int, counting: bool) -> tuple[int, int, int]:
    """Write a program with a leaf for each subtree that is kept.

    Return its end, and the start and hash of a subtree that has now earned a place, if there is one.
    """
    hashes, abridged = integers(s.hashes), integers(s.abridged)
    at = length = plain(1)
    wanted = 0
    wanted_key: Any = 0
    while at <= program[0]:
        node, end = program[at], subtree_end(program, at)
        key = np.int64(np.uint64(hashes[end]) - np.uint64(hashes[at]) * np.uint64(integers(s.powers)[end - at - 1]))
        kept = integers(s.kept + 16 * _place_of(key, s.places))
        if kept[0] == key + first:
            abridged[length], at = kept[1] | node & DEPTH, end
        else:
            if counting:
                tally = integers(s.tallies + 16 * _place_of(key, plain(TALLIES)))
                spent = end - at - 1 if end - at <= _WORTH_KEEPING // 2 else _WORTH_KEEPING // 2
                tally[0], tally[1] = key, tally[1] * (tally[0] == key) + spent
                if tally[1] >= _WORTH_KEEPING and not wanted:
                    wanted, wanted_key, tally[1] = length, key, 0
            abridged[length], at = node, at + 1
        length += 1
    abridged[length] = 0
    return length, wanted, wanted_key


@inner
def _keep(s: Any, start: int, key: int, first: int, last: int) -> None:
    """Compute a part of the abridged program into its place. One that is the same in every row becomes a constant."""
    abridged, place = integers(s.abridged), _place_of(key, s.places)
    column = s.kept_columns + place * s.span
    compute(s, abridged, start, subtree_end(abridged, start), column - first, first, last)
    same, at = constant(singles(column)[0]), 0
    while at < last - first and constant(singles(column + at)[0]) == same:
        at += 4
    kept = integers(s.kept + 16 * place)
    kept[0], kept[1] = key + first, same if at == last - first else INPUT + s.inputs + place << 8


@inner
def recalled(s: Any, program: Any, first: int, last: int) -> int:
    """Compute a program between two row offsets, from what is kept of it, and return its column."""
    _roll(s, program)
    s.recalls += 1
    counting = s.recalls % _SAMPLED == 0
    while True:
        length, wanted, key = _abridge(s, program, first, counting)
        if not wanted:
            return compute(s, integers(s.abridged), plain(1), length, s.work - first, first, last)
        # This may take the place of another part, so the program is abridged again.
        _keep(s, wanted, key, first, last)
        counting = False
