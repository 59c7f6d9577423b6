"""From a program that the kernel found to a formula: weights fitted in float64, short constants, and calibration."""

from collections.abc import Callable

import numpy as np
from deap import gp

from biopsybench.evolution import trees
from biopsybench.evolution.formula import Formula
from biopsybench.evolution.outcome import Outcome
from biopsybench.evolution.settings import SearchSettings
from biopsybench.evolution.simplify import simplify

_CALIBRATION_RIDGE = 0.05
_ROUNDING_NATS = 0.02
"""What one shorter constant may add to the training loss."""


def finish(tree: gp.PrimitiveTree, matrix: np.ndarray, outcome: Outcome, settings: SearchSettings) -> Formula:
    weighted = settings.max_terms > 1
    places = trees.summands(tree) if weighted else [slice(0, len(tree))]
    terms = [gp.PrimitiveTree(tree[place]) for place in places]
    if outcome.hazard or settings.fitness != "squared_error":
        columns = np.array([trees.evaluate(term, matrix) for term in terms])
        intercept, weights, loss = outcome.fit(columns, settings.ridge)
    if weighted and weights.any():
        tree, slope = _with_weights(tree, places, weights, columns, settings.max_depth)
        tree = _shortened(simplify(tree), lambda trial: _loss_about(trial, matrix, outcome, intercept, slope))
    tree = simplify(tree)
    value = trees.evaluate(tree, matrix)
    intercept, (slope,), _ = outcome.fit(value[None], _CALIBRATION_RIDGE)
    if weighted:
        line = trees.from_tokens(["add", intercept, "mul", slope, "ARG0"])
        line = _shortened(line, lambda trial: _loss_about(trial, value[:, None], outcome, 0, 1))
        intercept, slope = line[1].value, line[3].value
    auc = None
    if not outcome.hazard:
        score = np.nan_to_num(np.sign(slope) * value) if slope else np.zeros(len(value))
        auc, partial_auc = _areas(score, outcome)
        if settings.fitness == "partial_auc":
            loss = outcome.null_loss * (1 - partial_auc)
        elif settings.fitness == "squared_error":
            loss = outcome.null_loss * (1 - _explained(score, outcome))
    # Ignoring the inputs is free, so any formula has to beat that by its price.
    price = _price(terms, settings.prices) if trees.features_in(tree) else 0.0
    return Formula(tree, intercept, float(slope), outcome.null_intercept, loss + price, auc)


def _price(terms: list[gp.PrimitiveTree], prices: dict[str, float]) -> float:
    tokens = [token for term in terms for token in trees.to_tokens(term)]
    return sum(
        prices["constant"] if isinstance(token, float) else prices.get(token, prices["input"]) for token in tokens
    )


def _with_weights(
    tree: gp.PrimitiveTree, places: list[slice], weights: np.ndarray, columns: np.ndarray, max_depth: int
) -> tuple[gp.PrimitiveTree, float]:
    """Write the weights into the tree, relative to one term's, and return that one too.

    The strongest term that raises the risk goes without, so that a higher value means a higher risk. It comes first
    and the others follow by strength, unless such a chain would be too deep.
    """
    strength = np.zeros(len(weights))
    strength[weights != 0] = weights[weights != 0] * columns[weights != 0].std(axis=1)
    first = strength.argmax() if strength.max() > 0 else strength.argmin()
    terms = [
        [trees.node("mul"), trees.node(weight / weights[first]), *tree[place]]
        for place, weight in zip(places, weights, strict=True)
    ]
    order = sorted(range(len(terms)), key=lambda term: (term != first, -abs(strength[term])))
    weighted = gp.PrimitiveTree(
        [trees.node("add")] * (len(terms) - 1) + [node for term in order for node in terms[term]]
    )
    if weighted.height > max_depth:
        weighted = gp.PrimitiveTree(tree)
        for place, term in zip(places[::-1], terms[::-1], strict=True):
            weighted[place] = term
    return weighted, weights[first]


def _loss_about(tree: gp.PrimitiveTree, matrix: np.ndarray, outcome: Outcome, intercept: float, slope: float) -> float:
    with np.errstate(all="ignore"):
        return outcome.loss(intercept + slope * trees.evaluate(tree, matrix))


def _shortened(tree: gp.PrimitiveTree, loss: Callable[[gp.PrimitiveTree], float]) -> gp.PrimitiveTree:
    """Round each constant to the fewest digits that fit as well, so that the formula as printed is the model."""
    current = loss(tree)
    for place, token in enumerate(trees.to_tokens(tree)):
        if isinstance(token, float):
            for digits in range(2, 18):
                rounded = float(f"{token:.{digits}g}")
                tree[place] = trees.node(rounded)
                if rounded == token:
                    break
                if abs((trial := loss(tree)) - current) <= _ROUNDING_NATS * max(1, current / 300):
                    current = trial
                    break
    return tree


def _areas(score: np.ndarray, outcome: Outcome) -> tuple[float, float]:
    """Return the AUC, and the mean specificity at sensitivities of 0.9 and above, with the rows' weights."""
    places = np.unique(score, return_inverse=True)[1]
    positives, negatives = np.bincount(places, outcome.events), np.bincount(places, outcome.exposure - outcome.events)
    positives, negatives = positives / positives.sum(), negatives / negatives.sum()
    cleared = negatives.cumsum() - negatives
    missed = np.diff(np.minimum(positives.cumsum(), 0.1), prepend=0)
    share = np.divide(missed, positives, out=np.zeros(len(missed)), where=positives > 0)
    return float(positives @ (cleared + negatives / 2)), float(missed @ (cleared + negatives * share / 2) / 0.1)


def _explained(score: np.ndarray, outcome: Outcome) -> float:
    """Return the squared correlation with the outcome."""
    events, cases = outcome.events.sum(), outcome.exposure.sum()
    with np.errstate(all="ignore"):
        centred = score - np.average(score, weights=outcome.exposure)
        explained = (outcome.events @ centred) ** 2 / (outcome.exposure @ centred**2) / (events * (1 - events / cases))
    return float(explained) if np.isfinite(explained) else 0.0
