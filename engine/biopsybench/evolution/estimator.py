"""What every evolved model shares, whatever its outcome."""

from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from biopsybench.errors import InputError
from biopsybench.evolution import trees
from biopsybench.evolution.finishing import finish
from biopsybench.evolution.formula import Formula
from biopsybench.evolution.notation import as_text
from biopsybench.evolution.outcome import Outcome
from biopsybench.evolution.settings import PAPER, SearchSettings
from biopsybench.fitting.encoding import Feature
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Model, Monitor, Progress

_HISTORY_POINTS = 1000


@dataclass(repr=False, eq=False, kw_only=True)
class FormulaModel(SearchSettings, Model):
    """A subclass learns the encoding, calls `_evolve` with its `Outcome`, and scores with `_log_odds`."""

    paper_settings: ClassVar[dict[str, Any]] = PAPER

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Return the estimator with the settings of Ludwig (2010)."""
        return cls(**{**cls.paper_settings, **changes})

    def _ring(self) -> tuple[int, ...]:
        """Return the fields of a `Ring`, for a model with islands."""
        return ()

    def _evolve(self, X: Any, outcome: Outcome, monitor: Monitor | None) -> None:
        # Scoring with a stored model never needs numba.
        from biopsybench.evolution.search import Ring, search

        self._check_settings()
        matrix, ring = self.encoding_.matrix(X), Ring(*self._ring())
        if matrix.shape[1] == 0:
            raise InputError("Every input is empty. Give at least one input that has values.")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        fronts, self.evaluations_ = [], 0
        for member in range(self.bag):

            def report(progress: Progress, done: int = member) -> None:
                if monitor:
                    monitor(progress._replace(fraction=(done + progress.fraction) / self.bag))

            resampled = outcome.weighted(rng.exponential(size=len(matrix))) if self.bag > 1 else outcome
            sample = _sampled(resampled, self.search_rows, rng)
            found = search(matrix, sample, self, ring, int(rng.integers(2**63)), report)
            generations = found.history.shape[1] - 1
            front = []
            for tree in [trees.from_tokens([0.0]), *found.front]:
                front.append(finish(tree, matrix, resampled, self))
                report(Progress(1.0, generations, tuple(found.history[:, -1, 0].tolist())))
            fronts.append(_improving([formula for formula in front if self._within_limits(formula)]))
            self.evaluations_ += self.population_size * generations

        self.front_ = [formula.to_plain() for formula in fronts[-1]] if self.bag == 1 else []
        self.history_generations_ = np.unique(np.linspace(0, generations, _HISTORY_POINTS + 1).round().astype(int))
        self.history_ = found.history[:, self.history_generations_].astype(np.float32)
        self.migrations_, self.hazard_ = found.migrations, outcome.hazard
        self._adopt([_best(front, self.pick_size) for front in fronts])

    @classmethod
    @cache
    def _entry(cls) -> ModelEntry:
        return ModelEntry(cls.__name__, "", "", "", cls)

    def _check_settings(self) -> None:
        """The kernel trusts its settings, so those given in Python meet the same limits as the form's."""
        entry = self._entry()
        checked = entry.resolve({name: getattr(self, name) for name in entry.settings.model_fields})
        if wrong := [name for name, value in checked.items() if value != getattr(self, name)]:
            raise InputError(f"{wrong[0]} cannot be the text '{getattr(self, wrong[0])}'. Give it without quotes.")
        for name, value in checked.items():
            if isinstance(value, int) and isinstance(getattr(self, name), float):
                raise InputError(f"{name} must be a whole number. Write {value}, not {getattr(self, name)}.")

    def _within_limits(self, formula: Formula) -> bool:
        """The kernel keeps the limits, except that an input in an extreme unit comes back with its scale."""
        return formula.size <= (self.max_length or formula.size) and formula.tree.height <= self.max_depth

    def _adopt(self, formulas: list[Formula]) -> None:
        self.members_ = [formula.to_plain() for formula in formulas]
        self.size_ = sum(formula.size for formula in formulas)
        self.formula_ = "\n".join(as_text(formula.tree, self.encoding_.features) for formula in formulas)

    @property
    def formulas(self) -> list[Formula]:
        """The formula, or those of the bag."""
        check_is_fitted(self)
        return [Formula.from_plain(each) for each in self.members_]

    @property
    def front(self) -> list[Formula]:
        """Ever larger formulas, each fitting the training cases better than the last. A bag has none."""
        check_is_fitted(self)
        return [Formula.from_plain(each) for each in self.front_]

    def picked(self, size: int) -> Self:
        """Return the model that the same seed would have given with `pick_size=size`."""
        if self.bag > 1:
            raise InputError("A bag has no front to pick from. Train a single formula.")
        model = copy(self).set_params(pick_size=size)
        model._adopt([_best(self.front, size)])
        return model

    def features_used(self) -> dict[int, Feature]:
        features = self.encoding_.features
        places = {place for formula in self.formulas for place in trees.features_in(formula.tree)}
        return {place: features[place] for place in sorted(places)}

    def inputs_used(self) -> list[str]:
        return list(dict.fromkeys(feature.input.name for feature in self.features_used().values()))

    def fold_notes(self) -> dict[str, Any]:
        return {"inputs": self.inputs_used(), "size": self.size_, "formula": self.formula_}

    def _log_odds(self, X: Any) -> np.ndarray:
        """Return each case's log-odds, or log hazard ratio. A bag gives the mean of its formulas'."""
        matrix = self.encoding_.matrix(X)
        return sum((formula.log_odds(matrix) for formula in self.formulas), np.zeros(len(matrix))) / len(self.members_)


def _sampled(outcome: Outcome, limit: int | None, rng: np.random.Generator) -> Outcome:
    """Keep about `limit` rows, half of them with an event where there are that many, and weight them to match."""
    if limit is None or len(outcome.events) <= limit:
        return outcome
    rare, common = sorted((np.flatnonzero(outcome.events > 0), np.flatnonzero(outcome.events == 0)), key=len)
    kept = min(len(rare), limit // 2)
    weights = np.zeros(len(outcome.events))
    weights[rng.choice(rare, kept, replace=False)] = 1
    weights[rng.choice(common, limit - kept, replace=False)] = (
        len(common) / (limit - kept) * (kept or 1) / (len(rare) or 1)
    )
    return outcome.weighted(weights)


def _improving(formulas: list[Formula]) -> list[Formula]:
    front: list[Formula] = []
    for formula in sorted(formulas, key=lambda each: (each.size, each.cost)):
        if not front or formula.cost < front[-1].cost:
            front.append(formula)
    return front


def _best(front: list[Formula], size: int | None) -> Formula:
    return min((each for each in front if size is None or each.size <= size), key=lambda each: each.cost)
