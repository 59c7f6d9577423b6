"""The long table of predictions, turned into one score a lesion for each model and for the reader."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.bootstrap import Draws, numbered
from biopsybench.evaluation.categories import Assessment, read_assessment
from biopsybench.evaluation.memory import copy_without_memory, remembered
from biopsybench.evaluation.scores import Scores
from biopsybench.fitting.folds import patient_folds
from biopsybench.tables.schema import Schema

THRESHOLD_FOLDS = 10
MAX_DRAWS = 100_000


class Panel:
    """Who scored which lesions.

    Rows that appear nowhere in `predictions` are training rows and take no part, unless `every_row` says that they
    only lack a score. `order` may place the reader among the models; otherwise she comes last.
    """

    def __init__(
        self,
        predictions: pd.DataFrame,
        cases: pd.DataFrame,
        schema: Schema,
        main: str | None = None,
        *,
        reader: str | None = None,
        order: Sequence[str] = (),
        every_row: bool = False,
        bootstrap: int = 2000,
        seed: int = 0,
    ):
        if not 0 <= bootstrap <= MAX_DRAWS:
            raise InputError(f"The bootstrap takes 0 to {MAX_DRAWS:,} draws, not {bootstrap}. The usual is 2,000.")
        self.source, self.schema, self.words = predictions, schema, schema.words
        places = cases.index.get_indexer(predictions["row"])
        taking_part = np.full(len(cases), every_row or not len(places))
        taking_part[places] = True
        self.rows, self.rows_not_scored = cases[taking_part], len(cases) - int(np.count_nonzero(taking_part))
        self.lesion_of_row = numbered(self.rows["lesion"].to_numpy())
        self.truth = np.zeros(self.lesion_of_row.max() + 1, bool)
        self.truth[self.lesion_of_row[self.rows["truth"].to_numpy(bool)]] = True
        self.has_views = len(self.rows) > len(self.truth)

        patients = np.empty(len(self.truth), int)
        patients[self.lesion_of_row] = self.rows["patient"].to_numpy()
        self.draws = Draws(patients, self.truth, bootstrap, seed)
        self.clustered = self.draws.patients < len(self.truth)

        self.row_of_line = (taking_part.cumsum() - 1)[places] if self.rows_not_scored else places
        model_of_line, labels = pd.factorize(predictions["model"])
        self.models: list[str] = list(labels)
        self.lines = {label: np.flatnonzero(model_of_line == code) for code, label in enumerate(self.models)}
        self._scores = {label: self._read_model(label) for label in self.models}
        self.repeats = max((len(each.values) for each in self._scores.values()), default=1)

        self.reader: str | None = None
        if "assessment" in cases and self.rows["assessment"].notna().any():
            name = reader or self.words.reader
            self.reader = f"{name} (assessment)" if name in self.models else name
            self._read_reader(self.reader, zero_positive=False)
        self.names = list(dict.fromkeys(name for name in (*order, *self._scores) if name in self._scores))
        if not self.names:
            raise InputError("No model has any score, so there is nothing to compare. Train again, or give scores.")
        self.main = main or (self.models or self.names)[0]

    def counting_zero(self) -> Self:
        """Return the same with BI-RADS 0 counted as sent to biopsy. The work on the models' own scores is shared."""
        other = copy_without_memory(self)
        if self.reader:
            other._read_reader(self.reader, zero_positive=True)
        return other

    @property
    def assessment(self) -> Assessment:
        if not self.reader:
            raise InputError(f"These cases have no assessment by a {self.words.reader}. Give a column that role.")
        return self._assessment

    @property
    def categories(self) -> tuple[str, ...]:
        return self.assessment.categories if self.reader else ()

    @property
    def downgradable(self) -> tuple[str, ...]:
        return self.assessment.downgradable if self.reader else ()

    @property
    def default_downgrade(self) -> tuple[str, ...]:
        return self.assessment.default_downgrade if self.reader else ()

    @property
    def left_out(self) -> int:
        """How many lesions have no opinion, and so are in nothing that includes the reader."""
        return len(self.truth) - len(self._scores[self.reader]) if self.reader else 0

    @cached_property
    def probabilities(self) -> list[str]:
        """The models whose scores can be read as probabilities. A column of only 0 and 1 is a decision."""
        values = {label: self._scores[label].values for label in self.models}
        return [
            label
            for label, each in values.items()
            if each.min(initial=0) >= 0 and each.max(initial=1) <= 1 and ((each > 0) & (each < 1)).any()
        ]

    def scores(self, name: str, *beside: str, assessed: bool = False) -> Scores:
        """Return a model's scores, on the lesions that those `beside` it have scored too."""
        others = {*beside, *([self.reader] if assessed and self.reader else [])} - {name}
        for each in (name, *others):
            if each not in self._scores:
                raise InputError(f"There are no scores for {each}. Choose among: {', '.join(self.names)}.")
        return self._shared(name, frozenset(each for each in others if not self._covers(each, name)))

    @remembered(None)
    def cross_validated(self, label: str) -> bool:
        return bool(np.ptp(self.source["fold"].to_numpy()[self.lines[label]]))

    @remembered(None)
    def folds(self, label: str) -> np.ndarray:
        """Return `[repeat, lesion]`, from 0: the groups whose thresholds are each chosen on the others."""
        cells, shape = self.cells_of(label)
        folds = np.zeros(shape, np.uint32)
        if self.cross_validated(label):
            folds.ravel()[cells] = pd.factorize(self.source["fold"].to_numpy()[self.lines[label]], sort=True)[0]
        else:
            folds[:] = self._seeded_folds()
        return folds

    def cells_of(self, label: str) -> tuple[np.ndarray, tuple[int, int]]:
        """Return where each of a model's lines falls in a flattened `[repeat, lesion]`, and that shape."""
        lines = self.lines[label]
        lesions, repeat = self.lesion_of_row[self.row_of_line[lines]], self.source["repeat"].to_numpy()[lines]
        if repeat.min() == repeat.max():
            return lesions, (1, len(self.truth))
        repeat, repeats = pd.factorize(repeat, sort=True)
        return repeat * len(self.truth) + lesions, (len(repeats), len(self.truth))

    @remembered()
    def _seeded_folds(self) -> np.ndarray:
        """Scores that come in one fold have no other folds to give them a threshold, so they are dealt some."""
        return patient_folds(self.truth, self.draws.owner, THRESHOLD_FOLDS, self.draws.seed) - 1

    @remembered(None)
    def _has(self, name: str) -> np.ndarray:
        has = np.zeros(len(self.truth), bool)
        has[self._scores[name].lesions] = True
        return has

    def _covers(self, name: str, other: str) -> bool:
        return len(self._scores[name]) == len(self.truth) or bool((self._has(name) >= self._has(other)).all())

    @remembered(None)
    def _shared(self, name: str, others: frozenset[str]) -> Scores:
        own = self._scores[name]
        if not others:
            return own
        return own.take(np.flatnonzero(np.all([self._has(each) for each in others], axis=0)[own.lesions]))

    def _read_reader(self, name: str, zero_positive: bool) -> None:
        self._assessment = read_assessment(self.rows, self.lesion_of_row, self.schema.scale, zero_positive)
        ranks = np.append(self._assessment.ranks, np.nan)[self._assessment.codes]
        self._scores = self._scores | {name: self._scored(name, ranks[None])}

    def _read_model(self, label: str) -> Scores:
        given, (cells, shape) = self.source["score"].to_numpy(float)[self.lines[label]], self.cells_of(label)
        if not np.isfinite(given).all():
            if np.isinf(given).any():
                raise InputError(f"{label} has an infinite score. Replace it with a number, or leave it empty.")
            cells, given = cells[~np.isnan(given)], given[~np.isnan(given)]
        values = np.full(shape, np.nan)
        values.ravel()[cells] = given
        if self.has_views:
            # Averaging departures from one view keeps equal scores exactly equal, and so keeps ties.
            departures = np.bincount(cells, given - values.ravel()[cells], values.size)
            values += (departures / np.bincount(cells, minlength=values.size).clip(min=1)).reshape(shape)
        return self._scored(label, values)

    def _scored(self, name: str, values: np.ndarray) -> Scores:
        every = Scores(name, np.arange(len(self.truth)), self.truth, self.draws.owner, values, self.draws)
        return every.take(np.flatnonzero(~np.isnan(values).any(axis=0)))
