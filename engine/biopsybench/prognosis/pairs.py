"""Counting the pairs that a score puts in the right order, in n log n steps."""

import numpy as np

from biopsybench.compiled import kernel


def ordered_pairs(
    stages: np.ndarray, scores: np.ndarray, as_first: np.ndarray, as_second: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the share of pairs in which the case of the lower stage scores higher, with ties as a half.

    A pair weighs its first case's `as_first` times its second's `as_second`. The two arrays returned are how much
    each case moves the share, as a first and as a second.
    """
    ranks, order = np.unique(scores, return_inverse=True)[1], np.argsort(stages)
    (outranked, later), (outranking, earlier) = counts = np.zeros((2, 2, len(scores)))
    _sweep(order[::-1].copy(), stages, ranks, as_second, counts[0])
    _sweep(order, stages, ranks.max() - ranks, as_first, counts[1])
    total = as_first @ later or np.nan
    share = as_first @ outranked / total
    return share, as_first * (outranked - share * later) / total, as_second * (outranking - share * earlier) / total


@kernel()
def _sweep(order: np.ndarray, stages: np.ndarray, ranks: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with the weight of the stages passed before each case: that which ranks below it, and all of it."""
    tree, level = np.zeros(len(order) + 1), np.zeros(len(order))
    added, total = 0, 0.0
    for case in order:
        while stages[order[added]] != stages[case]:
            rank, weight = ranks[order[added]], weights[order[added]]
            level[rank] += weight
            total += weight
            added += 1
            # Fenwick's (1994) tree: each node sums a run of ranks as long as its lowest bit.
            node = rank + 1
            while weight and node < len(tree):
                tree[node] += weight
                node += node & -node
        node, below = ranks[case], level[ranks[case]] / 2
        while node:
            below += tree[node]
            node &= node - 1
        out[0, case], out[1, case] = below, total
