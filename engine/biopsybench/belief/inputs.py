"""A table's inputs as the clues of a new network."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from biopsybench.belief.network import Clue, Network, Prior, flat_clue, spelling
from biopsybench.fitting.encoding import Input


def flat_network(inputs: Sequence[Input], codes: np.ndarray, truth: np.ndarray, outcomes: int) -> Network:
    """Return a network with a clue per input and the share of cancers as its prior, whose matrices are yet to learn."""
    names = _distinct([each.name for each in inputs])
    clues = [_clue_for(*each, truth, outcomes) for each in zip(names, inputs, codes.T, strict=True)]
    share = float(truth.mean())
    return Network(prior=Prior(benign=1 - share, malignant=share), clues=tuple(clues))


def coded_likelihoods(network: Network, inputs: Sequence[Input], codes: np.ndarray) -> dict[str, np.ndarray]:
    """Lay out an encoding's codes as evidence for the network that `flat_network` made."""
    given = {}
    for clue, each, column in zip(network.clues, inputs, codes.T, strict=True):
        places = np.searchsorted(clue.edges, column) if each.kind == "number" else column - 1
        given[clue.name] = _certain(clue, places, column)
    return given


def cut_without(fold: np.ndarray, clue: Clue, values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Lay out a measurement as evidence. Ranges that were cut by these diagnoses are cut again without the fold's."""
    edges, most = list(clue.edges), len(clue.outcomes)
    if _edges(values, truth, most) == edges:
        edges = _edges(values[~fold], truth[~fold], most)
    return _certain(clue, np.searchsorted(edges, values), values)


def _certain(clue: Clue, places: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values)[:, None], np.nan, places[:, None] == np.arange(len(clue.outcomes)))


def with_benign_codes(network: Network) -> Network:
    """Take as each clue's benign code the outcome that is most in excess among benign cases."""
    clues = [
        clue.model_copy(update={"benign_code": clue.outcomes[np.subtract(*clue.table.mean(axis=1)).argmax()]})
        for clue in network.clues
    ]
    return network.model_copy(update={"clues": tuple(clues)})


def _clue_for(name: str, column: Input, codes: np.ndarray, truth: np.ndarray, most: int) -> Clue:
    measured: dict[str, Any] = {}
    if column.kind == "number":
        measured["edges"] = _edges(codes, truth, most)
        outcomes = _ranges(measured["edges"])
    else:
        outcomes = list(column.levels) or ["any"]
    return flat_clue(name, tuple(_distinct(outcomes)), **measured)


def _edges(values: np.ndarray, truth: np.ndarray, most: int) -> list[float]:
    """Cut a measurement where the diagnosis changes most, leaving a twentieth of the cases or more in each part."""
    from sklearn.tree import DecisionTreeClassifier

    known = ~np.isnan(values)
    # Ranks, because the tree computes in single precision.
    distinct, ranks = np.unique(values[known], return_inverse=True)
    if len(distinct) < 2:
        return []
    learner = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=most, min_samples_leaf=0.05, random_state=0)
    tree = learner.fit(ranks[:, None], truth[known]).tree_
    return distinct[np.sort(tree.threshold[tree.feature == 0]).astype(int)].tolist()


def _ranges(edges: list[float]) -> list[str]:
    if not edges:
        return ["any"]
    between = [f"over {low:g} to {high:g}" for low, high in pairwise(edges)]
    return [f"up to {edges[0]:g}", *between, f"over {edges[-1]:g}"]


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the names that a network, which ignores case and spacing, would take for the same."""
    names = [name[:190] or "blank" for name in names]
    counts = Counter(map(spelling, names))
    return [name if counts[spelling(name)] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]
