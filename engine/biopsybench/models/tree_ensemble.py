"""Binary trees as plain arrays, so that a stored forest needs nothing from the library that grew it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from biopsybench.compiled import kernel


class Tree(NamedTuple):
    """An entry per node. A case goes left if its feature is at most the threshold."""

    is_leaf: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray


def pack(trees: Iterable[Tree]) -> dict[str, np.ndarray]:
    """Join trees end to end. A leaf has feature -1, and its value in place of a threshold."""
    roots, links, numbers = [0], [], []
    for tree in trees:
        inner = np.column_stack([tree.feature, tree.left + roots[-1], tree.right + roots[-1]]).astype(np.int32)
        links.append(np.where(tree.is_leaf[:, None], -1, inner))
        numbers.append(np.where(tree.is_leaf, tree.value, tree.threshold))
        roots.append(roots[-1] + len(inner))
    return {"roots": np.array(roots[:-1]), "links": np.concatenate(links), "numbers": np.concatenate(numbers)}


def sum_of_leaves(trees: dict[str, np.ndarray], matrix: np.ndarray) -> np.ndarray:
    return _sum_of_leaves(trees["roots"], trees["links"], trees["numbers"], np.ascontiguousarray(matrix, float))


# The arrays may come from an uploaded model file, so indices are checked and a walk only ever moves on.
@kernel(boundscheck=True)
def _sum_of_leaves(roots: np.ndarray, links: np.ndarray, numbers: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    total = np.zeros(len(matrix))
    for root in roots:
        for row in range(len(matrix)):
            node = root
            while links[node, 0] >= 0:
                child = links[node, 1 if matrix[row, links[node, 0]] <= numbers[node] else 2]
                if child <= node:
                    raise ValueError("This model's trees are damaged. Train it again.")
                node = child
            total[row] += numbers[node]
    return total
