"""Exact beliefs for many cases at once, by passing messages up the tree of clues (Pearl 1988).

Evidence is virtual: a likelihood weighs a clue's outcomes and never replaces their probabilities.
"""

import numpy as np

from biopsybench.belief.evidence import Likelihoods
from biopsybench.belief.network import Clue, Network


def log_joint(network: Network, given: Likelihoods) -> np.ndarray:
    """Return log P(diagnosis, evidence), indexed by diagnosis and case. A clue that is left out has no evidence."""
    total = _log_prior(network)
    from_children: dict[str, np.ndarray] = {}
    for clue in network.children_first():
        if clue.name not in given and clue.name not in from_children:
            continue
        message = _message(clue, given.get(clue.name), from_children.pop(clue.name, None))
        if clue.parent:
            from_children[clue.parent] = from_children.get(clue.parent, 0) + message
        else:
            total = total + message[:, :, 0]
    return total


def beliefs(joint: np.ndarray) -> np.ndarray:
    """Return P(benign) and P(malignant) along the first axis, or NaN where the evidence is impossible."""
    with np.errstate(invalid="ignore"):
        scaled = np.exp(joint - joint.max(axis=0))
    return scaled / scaled.sum(axis=0)


def log_odds(network: Network, given: Likelihoods) -> np.ndarray:
    """Return each case's log odds of malignancy, kept finite so that certain evidence can be subtracted."""
    benign, malignant = log_joint(network, given).clip(min=-1e6)
    return malignant - benign


def paths(network: Network, given: Likelihoods) -> np.ndarray:
    """Return the beliefs at the prior and after each clue in order, indexed by diagnosis, case and step."""
    independent = not any(clue.parent for clue in network.clues)
    steps = [_log_prior(network)]
    so_far = {}
    for clue in network.clues:
        so_far[clue.name] = given[clue.name]
        if independent:
            steps.append(steps[-1] + _message(clue, given[clue.name], None)[:, :, 0])
        else:
            steps.append(log_joint(network, so_far))
    return beliefs(np.stack(np.broadcast_arrays(*steps), axis=2))


def mutual_information(cells: np.ndarray) -> float:
    """Return the bits that the rows and columns of a table of joint probabilities share."""
    independent = np.outer(cells.sum(axis=1), cells.sum(axis=0))
    possible = (cells > 0) & (independent > 0)
    return float(np.sum(cells[possible] * np.log2(cells[possible] / independent[possible])))


def _log_prior(network: Network) -> np.ndarray:
    return np.log([[network.prior.benign], [network.prior.malignant]])


def _message(clue: Clue, likelihood: np.ndarray | None, from_children: np.ndarray | None) -> np.ndarray:
    """Return log P(evidence at and below a clue), indexed by diagnosis, case and the parent's outcome."""
    weights = np.ones((1, len(clue.outcomes))) if likelihood is None else np.where(np.isnan(likelihood), 1, likelihood)
    scale: np.ndarray | float = 0.0
    if from_children is not None:
        # Scaling keeps a long chain of clues from underflowing.
        scale = np.nan_to_num(from_children.max(axis=2, keepdims=True), neginf=0)
        weights = weights * np.exp(from_children - scale)
    with np.errstate(divide="ignore"):
        return np.log(weights @ clue.table.transpose(0, 2, 1)) + scale
