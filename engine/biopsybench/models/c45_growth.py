"""Growing and pruning a C4.5 tree (Quinlan 1993, with release 8's charge for choosing a threshold)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, xlogy

MAX_DEPTH = 60
# Quinlan's allowances: for rounding, and in favour of the simpler of two trees.
EPSILON = 1e-6
NEAR_AVERAGE = 1e-3
PRUNING_MARGIN = 0.1


class Cases(NamedTuple):
    """The rows at a node. One with a missing value goes down every branch, with part of its weight."""

    rows: np.ndarray
    weights: np.ndarray


@dataclass
class Node:
    counts: np.ndarray
    """The weight of negative and of positive cases."""
    column: int = -1
    threshold: float = np.nan
    """NaN where there is a branch for each level."""
    children: list["Node"] = field(default_factory=list)

    def leaves(self) -> Iterator["Node"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


class Split(NamedTuple):
    column: int
    threshold: float
    gain: float
    ratio: float


def divide(cases: Cases, values: np.ndarray, threshold: float, shares: np.ndarray) -> list[Cases]:
    """Send cases down the branches. Those whose value is missing are shared out in the given proportions."""
    missing, branch = np.isnan(values), branch_of(values, threshold)
    weights = (cases.weights * np.where(missing, share, branch == place) for place, share in enumerate(shares))
    return [Cases(cases.rows[each > 0], each[each > 0]) for each in weights]


def branch_of(values: np.ndarray, threshold: float) -> np.ndarray:
    return values - 1 if np.isnan(threshold) else values > threshold


class Grower:
    """Takes level codes from 1 and numbers, with NaN for missing. `levels` is 0 for a column that is ordered."""

    def __init__(self, codes: np.ndarray, positive: np.ndarray, levels: list[int], min_leaf: int) -> None:
        self.codes, self.positive, self.levels, self.min_leaf = codes, positive, np.array(levels), min_leaf
        self.ordered = np.flatnonzero(self.levels == 0)
        self.distinct = {column: np.unique(codes[:, column]) for column in self.ordered}
        # An input with nearly a level per case has a flattering gain, which must not raise the bar for the others.
        modest = self.levels < 0.3 * len(codes)
        self.sets_the_bar = modest if modest.any() else ~modest
        self.everyone = Cases(np.arange(len(codes)), np.ones(len(codes)))

    def grow(self, cases: Cases, depth: int = 0) -> Node:
        node = Node(self._counts(cases))
        mixed = node.counts.min() > EPSILON and node.counts.sum() >= 2 * self.min_leaf - EPSILON
        if mixed and depth < MAX_DEPTH and (split := self._best_split(cases)):
            node.column, node.threshold = split.column, split.threshold
            node.children = [self.grow(part, depth + 1) for part in self._divide(node, cases)]
            # A subtree that corrects no training error is never kept, even in an unpruned tree.
            if sum(leaf.counts.min() for leaf in node.leaves()) >= node.counts.min() - NEAR_AVERAGE:
                return Node(node.counts)
        return node

    def prune(self, node: Node, cases: Cases, confidence: float) -> Node:
        """Replace a subtree by a leaf, or by its busiest branch, where that is expected to err no more."""
        if not node.children:
            return node
        parts = self._divide(node, cases)
        node.children = [self.prune(child, part, confidence) for child, part in zip(node.children, parts, strict=True)]
        leaf = Node(node.counts)
        raised = self._recount(max(node.children, key=lambda child: child.counts.sum()), cases)
        as_leaf, as_raised, as_it_is = (_expected_errors(each, confidence) for each in (leaf, raised, node))
        if as_leaf <= min(as_raised, as_it_is) + PRUNING_MARGIN:
            return leaf
        return self.prune(raised, cases, confidence) if as_raised <= as_it_is + PRUNING_MARGIN else node

    def _recount(self, node: Node, cases: Cases) -> Node:
        parts = self._divide(node, cases) if node.children else []
        children = [self._recount(child, part) for child, part in zip(node.children, parts, strict=True)]
        return Node(self._counts(cases), node.column, node.threshold, children)

    def _counts(self, cases: Cases) -> np.ndarray:
        return np.bincount(self.positive[cases.rows], cases.weights, minlength=2).astype(float)

    def _divide(self, node: Node, cases: Cases) -> list[Cases]:
        values = self.codes[cases.rows, node.column]
        known = ~np.isnan(values)
        branches = branch_of(values[known], node.threshold).astype(int)
        sizes = np.bincount(branches, cases.weights[known], minlength=self.levels[node.column] or 2)
        shares = sizes / sizes.sum() if known.any() else np.full(len(sizes), 1 / len(sizes))
        return divide(cases, values, node.threshold, shares)

    def _best_split(self, cases: Cases) -> Split | None:
        """Return the split with the best gain ratio, among those of at least average gain."""
        by_class = cases.weights * (self.positive[cases.rows] == np.array([[0], [1]]))
        splits = sorted([*self._threshold_splits(cases, by_class), *self._level_splits(cases, by_class)])
        gains = [split.gain for split in splits if self.sets_the_bar[split.column]]
        if not gains:
            return None
        bar = sum(gains) / len(gains) - NEAR_AVERAGE
        good = [split for split in splits if split.gain >= bar and split.ratio > EPSILON]
        best = max((split.ratio for split in good), default=0.0)
        return next((split for split in good if split.ratio > best - EPSILON), None)

    def _level_splits(self, cases: Cases, by_class: np.ndarray) -> Iterator[Split]:
        total = cases.weights.sum()
        for column in np.flatnonzero(self.levels):
            codes = np.nan_to_num(self.codes[cases.rows, column]).astype(int)
            table = np.array([np.bincount(codes, each, minlength=self.levels[column] + 1)[1:] for each in by_class])
            sizes = table.sum(axis=0)
            if (sizes >= self.min_leaf - EPSILON).sum() >= 2:
                gain = (_bits(table.sum(axis=1)) - _bits(table).sum()) / total
                yield _split(int(column), np.nan, gain, sizes, total)

    def _threshold_splits(self, cases: Cases, by_class: np.ndarray) -> Iterator[Split]:
        """Try every threshold of every ordered input at once. Arrays run by class, then input, then case."""
        total = cases.weights.sum()
        values = self.codes[cases.rows[None, :], self.ordered[:, None]]
        order = values.argsort(axis=1)
        values = np.take_along_axis(values, order, axis=1)
        running = (by_class[:, order] * ~np.isnan(values)).cumsum(axis=2)
        known, below = running[:, :, -1:], running[:, :, :-1]
        above = known - below
        fewest = np.maximum(np.minimum(0.05 * known.sum(axis=0), 25), self.min_leaf) - EPSILON
        allowed = (values[:, :-1] < values[:, 1:]) & (below.sum(axis=0) >= fewest) & (above.sum(axis=0) >= fewest)
        gains = np.full(allowed.shape, -np.inf)
        gains[allowed] = -_bits(below[:, allowed]) - _bits(above[:, allowed])
        gains = (gains + _bits(known)) / total
        places = (gains > gains.max(axis=1, keepdims=True) - EPSILON).argmax(axis=1)
        charged = gains[np.arange(len(gains)), places] - np.log2(allowed.sum(axis=1).clip(1)) / total
        for each in np.flatnonzero(charged > EPSILON):
            column, place = self.ordered[each], places[each]
            # The threshold is a value that really occurs: the largest that is not past the midpoint.
            low, high = values[each, place : place + 2]
            occurring = self.distinct[column]
            midpoint = min(low + (high - low) * (0.5 + 1e-9), np.nextafter(high, low))
            threshold = occurring[np.searchsorted(occurring, midpoint, side="right") - 1]
            sizes = np.array([below[:, each, place].sum(), above[:, each, place].sum()])
            yield _split(column, threshold, charged[each], sizes, total)


def _bits(counts: np.ndarray) -> np.ndarray:
    """Return the entropy along the first axis, times the total count."""
    total = counts.sum(axis=0)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=0)) / np.log(2)


def _split(column: int, threshold: float, gain: float, sizes: np.ndarray, total: float) -> Split:
    information = _bits(np.append(sizes, max(total - sizes.sum(), 0))) / total
    return Split(int(column), float(threshold), float(gain), float(gain / information))


def _expected_errors(tree: Node, confidence: float) -> float:
    return sum(_pessimistic_errors(leaf.counts.sum(), leaf.counts.min(), confidence) for leaf in tree.leaves())


def _pessimistic_errors(cases: float, errors: float, confidence: float) -> float:
    """Return the upper confidence limit of the number of errors that a leaf would make."""
    if cases < EPSILON:
        return 0.0
    if errors < 1:
        faultless = cases * (1 - confidence ** (1 / cases))
        return faultless + errors * (max(_pessimistic_errors(cases, 1, confidence), 1) - faultless)
    if errors + 0.5 >= cases:
        return cases
    z, rate = ndtri(1 - confidence), (errors + 0.5) / cases
    spread = z * np.sqrt(rate * (1 - rate) / cases + z**2 / (4 * cases**2))
    return cases * (rate + z**2 / (2 * cases) + spread) / (1 + z**2 / cases)
