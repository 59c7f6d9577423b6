"""Learning a network's links and matrices from cases whose diagnosis is known."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal

import numpy as np

from biopsybench.belief.evidence import Likelihoods
from biopsybench.belief.inference import log_odds, mutual_information
from biopsybench.belief.network import Clue, Network, Prior
from biopsybench.errors import InputError
from biopsybench.fitting.folds import patient_folds

TEMPERED = "Its clues are tempered, so that related ones do not count twice."
Structure = Literal["naive", "tree"]
MAX_TREE_CLUES = 100
INNER_FOLDS = 5
# Above zero, so that the cases keep their ranking however little the clues tell.
LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class Diagnosed:
    """Cases with their answers, their diagnosis (1 is malignant) and their patient."""

    given: Likelihoods
    truth: np.ndarray
    patients: np.ndarray

    def only(self, chosen: np.ndarray) -> "Diagnosed":
        given = {name: rows[chosen] for name, rows in self.given.items()}
        return Diagnosed(given, self.truth[chosen], self.patients[chosen])

    def folds(self, count: int) -> Iterator[np.ndarray]:
        dealt = patient_folds(self.truth, self.patients, count, seed=0)
        return (dealt == fold for fold in np.unique(dealt))

    @property
    def prevalence(self) -> float:
        """Never 0 or 1, which a fold of a few cases could give."""
        return float(self.truth.sum() + 0.5) / (len(self.truth) + 1)

    @cached_property
    def shares(self) -> dict[str, np.ndarray]:
        """For each clue, every case's share in each outcome. No answer is a row of zeros."""
        return {name: np.nan_to_num(rows / rows.sum(axis=1, keepdims=True)) for name, rows in self.given.items()}


def learn_matrices(
    network: Network, cases: Diagnosed, structure: Structure = "naive", smoothing: float = 1.0, temper: bool = True
) -> Network:
    """Count each outcome by diagnosis, adding `smoothing` to every count so that nothing is impossible.

    Related clues tell the same thing twice, so plain counts give beliefs that are too sure. Tempering draws every
    clue's two rows towards their mean, by the one weight that best predicts cases left out of the counting.
    A clue that no case answers keeps the probabilities it had, and the prior is left alone.
    """
    shares = {name: rows for name, rows in cases.shares.items() if rows.any()}
    parents = _tree(shares, cases.truth) if structure == "tree" else {}
    linked = [clue.model_copy(update={"parent": parents.get(clue.name)}) for clue in network.clues]
    learned = {clue.name: clue for clue in linked if clue.name in shares}
    weight = _best_weight(list(learned.values()), cases, smoothing) if temper and learned else 1
    for name, table in zip(list(learned), _count(learned.values(), cases, smoothing), strict=True):
        benign, malignant = (round(float(shares[name][cases.truth == each].sum())) for each in (0, 1))
        source = f"Counted in {benign} benign and {malignant} malignant cases"
        source += f", and tempered to {weight:.0%}" if weight < 1 else ""
        learned[name] = _tempered(learned[name], table, cases.prevalence, weight, source=source, illustrative=False)
    return Network.model_validate(dict(network) | {"clues": tuple(learned.get(c.name, c) for c in network.clues)})


def was_learned_from(network: Network, cases: Diagnosed) -> bool:
    """Recognise the very cases that were counted, by the mean of each clue's rows, which tempering leaves alone."""
    mix = [1 - cases.prevalence, cases.prevalence]
    clues = [clue for clue in network.clues if cases.shares[clue.name].any()]
    return bool(clues) and all(
        clue.source.startswith("Counted") and np.abs(np.tensordot(mix, clue.table - table, 1)).max() < 1e-5
        for clue, table in zip(clues, _count(clues, cases, 1.0), strict=True)
    )


def _count(clues: Iterable[Clue], cases: Diagnosed, smoothing: float) -> Iterator[np.ndarray]:
    """Yield each clue's `table`. An unsure answer is shared among the outcomes in proportion to its likelihoods."""
    for clue in clues:
        matrices = []
        for chosen in (cases.truth == 0, cases.truth == 1):
            own = cases.shares[clue.name][chosen]
            counts = own.sum(axis=0, keepdims=True) + smoothing
            if clue.parent:
                # A rare outcome of the parent falls back on the clue's own frequencies, not on a flat row.
                counts = cases.shares[clue.parent][chosen].T @ own + smoothing * counts / counts.mean()
            matrices.append(counts / counts.sum(axis=1, keepdims=True))
        yield np.array(matrices)


def _tempered(clue: Clue, table: np.ndarray, prevalence: float, weight: float, **details: Any) -> Clue:
    mean = (1 - prevalence) * table[0] + prevalence * table[1]
    benign, malignant = (
        tuple(map(tuple, rows)) if clue.parent else tuple(rows[0]) for rows in (mean + weight * (table - mean)).tolist()
    )
    return clue.model_copy(update={"benign": benign, "malignant": malignant, **details})


def _best_weight(clues: list[Clue], cases: Diagnosed, smoothing: float) -> float:
    from scipy.optimize import minimize_scalar

    folds = [(cases.only(fold), list(_count(clues, cases.only(~fold), smoothing))) for fold in cases.folds(INNER_FOLDS)]
    prior = Prior(benign=1 - cases.prevalence, malignant=cases.prevalence)

    def log_loss(weight: float) -> float:
        total = 0.0
        for unseen, tables in folds:
            tempered = tuple(_tempered(*each, prior.malignant, weight) for each in zip(clues, tables, strict=True))
            odds = log_odds(Network.model_construct(prior=prior, clues=tempered), unseen.given)
            total += np.logaddexp(0, np.where(unseen.truth, -odds, odds)).sum()
        return total

    return round(float(minimize_scalar(log_loss, bounds=(LEAST_WEIGHT, 1), options={"xatol": 0.005}).x), 2)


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
