"""Learning a network's links and matrices from cases whose diagnosis is known."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any, Literal

import numpy as np

from biopsybench.belief.evidence import Likelihoods
from biopsybench.belief.inference import mutual_information
from biopsybench.belief.network import Clue, Network, Prior, flat_clue, spelling
from biopsybench.errors import InputError
from biopsybench.fitting.encoding import Input

Structure = Literal["naive", "tree"]
MAX_TREE_CLUES = 100


def learn_matrices(
    network: Network, given: Likelihoods, truth: np.ndarray, structure: Structure = "naive", smoothing: float = 1.0
) -> Network:
    """Count each outcome by diagnosis, adding `smoothing` to every count so that nothing is impossible.

    An unsure answer is shared among the outcomes in proportion to its likelihoods. A clue that no case
    answers keeps the probabilities it had, and the prior is left alone.
    """
    if len(set(truth.tolist())) < 2:
        raise InputError("Learning needs both benign and malignant cases. Add biopsy results of both kinds.")
    shares = {name: np.nan_to_num(rows / rows.sum(axis=1, keepdims=True)) for name, rows in given.items()}
    shares = {name: rows for name, rows in shares.items() if rows.any()}
    parents = _tree(shares, truth) if structure == "tree" else {}
    clues = [
        _counted(clue, parents.get(clue.name), shares, truth, smoothing) if clue.name in shares else clue
        for clue in network.clues
    ]
    return Network.model_validate(dict(network) | {"clues": tuple(clues)})


def learn_network(
    inputs: Sequence[Input],
    codes: np.ndarray,
    truth: np.ndarray,
    structure: Structure = "naive",
    outcomes: int = 4,
    smoothing: float = 1.0,
) -> Network:
    """Return a network with a clue per input, its prior being the share of cancers."""
    names = _distinct([each.name for each in inputs])
    clues = [
        _clue_for(name, each, column, truth, outcomes)
        for name, each, column in zip(names, inputs, codes.T, strict=True)
    ]
    share = float(truth.mean())
    flat = Network(prior=Prior(benign=1 - share, malignant=share), clues=tuple(clues))
    return _with_benign_codes(learn_matrices(flat, coded_likelihoods(flat, inputs, codes), truth, structure, smoothing))


def coded_likelihoods(network: Network, inputs: Sequence[Input], codes: np.ndarray) -> dict[str, np.ndarray]:
    """Lay out an encoding's codes as evidence for the network that `learn_network` made."""
    given = {}
    for clue, each, column in zip(network.clues, inputs, codes.T, strict=True):
        places = np.searchsorted(clue.edges, column) if each.kind == "number" else column - 1
        given[clue.name] = np.where(np.isnan(column)[:, None], np.nan, places[:, None] == np.arange(len(clue.outcomes)))
    return given


def _with_benign_codes(network: Network) -> Network:
    """Take as each clue's benign code the outcome that is most in excess among benign cases."""
    clues = [
        clue.model_copy(update={"benign_code": clue.outcomes[np.subtract(*clue.table.mean(axis=1)).argmax()]})
        for clue in network.clues
    ]
    return network.model_copy(update={"clues": tuple(clues)})


def _counted(clue: Clue, parent: str | None, shares: Likelihoods, truth: np.ndarray, smoothing: float) -> Clue:
    matrices = []
    for cases in (truth == 0, truth == 1):
        own = shares[clue.name][cases]
        counts = own.sum(axis=0) + smoothing
        if parent:
            # A rare outcome of the parent falls back on the clue's own frequencies, not on a flat row.
            counts = shares[parent][cases].T @ own + smoothing * len(counts) * counts / counts.sum()
        matrices.append((counts / counts.sum(axis=-1, keepdims=True)).tolist())
    benign, malignant = (round(float(shares[clue.name][truth == each].sum())) for each in (0, 1))
    source = f"Counted in {benign} benign and {malignant} malignant cases"
    learned = {"parent": parent, "benign": matrices[0], "malignant": matrices[1], "source": source}
    return Clue.model_validate(dict(clue) | learned | {"illustrative": False})


def _tree(shares: Likelihoods, truth: np.ndarray) -> dict[str, str]:
    """Return each clue's parent in the tree-augmented network of Friedman, Geiger and Goldszmidt (1997)."""
    if len(shares) > MAX_TREE_CLUES:
        raise InputError(f"A tree takes at most {MAX_TREE_CLUES} inputs. Use fewer, or the naive structure.")
    if len(shares) < 2:
        return {}
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    names = list(shares)
    costs = np.zeros((len(names), len(names)))
    for cases in (truth == 0, truth == 1):
        columns = [rows[cases] for rows in shares.values()]
        for first, second in combinations(range(len(names)), 2):
            # An unanswered clue is a row of zeros, so only the cases that answer both are counted.
            counts = columns[first].T @ columns[second]
            # A cost of zero would be taken for a missing link.
            costs[first, second] -= 1 + cases.mean() * mutual_information(counts / (counts.sum() or 1))
    _, parents = breadth_first_order(minimum_spanning_tree(costs), 0, directed=False)
    return {name: names[parent] for name, parent in zip(names[1:], parents[1:], strict=True)}


def _clue_for(name: str, column: Input, codes: np.ndarray, truth: np.ndarray, most: int) -> Clue:
    measured: dict[str, Any] = {}
    if column.kind == "number":
        known = ~np.isnan(codes)
        measured["edges"] = _edges(codes[known], truth[known], most)
        outcomes = _ranges(measured["edges"])
    else:
        outcomes = list(column.levels) or ["any"]
    return flat_clue(name, tuple(_distinct(outcomes)), **measured)


def _edges(values: np.ndarray, truth: np.ndarray, most: int) -> list[float]:
    """Cut a measurement where the diagnosis changes most, leaving a twentieth of the cases or more in each part."""
    from sklearn.tree import DecisionTreeClassifier

    # Ranks, because the tree computes in single precision.
    distinct, ranks = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        return []
    learner = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=most, min_samples_leaf=0.05, random_state=0)
    tree = learner.fit(ranks[:, None], truth).tree_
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
