"""Many cases read with one version of a network, and the paper's analyses of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biopsybench.belief.cases import CATEGORIES, Case
from biopsybench.belief.evidence import Likelihoods, likelihoods
from biopsybench.belief.inputs import cut_without
from biopsybench.belief.learning import Diagnosed, Structure, learn_matrices, was_learned_from
from biopsybench.belief.network import DIAGNOSES, Network
from biopsybench.belief.scores import Scores, score_cases
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import proportion
from biopsybench.prose import INTERVAL, counted
from biopsybench.tables.schema import Finding, Schema, Words

if TYPE_CHECKING:
    from biopsybench.evaluation.comparison import Comparison

FOLDS = 10
SHAPES = {"crossings": "Crossings (C)", "peaks": "Peaks (P)", "troughs": "Troughs (T)"}
DISTANCES = {"hamming": "Hamming distance", "clue_distance": "Clue distance"}

# Hamilton and others (1994), from the text of their results.
PUBLISHED = pd.DataFrame(
    [[15, 1, 0, 0], [4, 1, 0, 0], [1, 1, 3, 3], [0, 0, 1, 10]],
    index=pd.Index(["C2 benign", "C3 atypical", "C4 suspicious", "C5 malignant"], name="Reported"),
    columns=["Benign", "Equivocal (B)", "Equivocal (M)", "Malignant"],
)


@dataclass(frozen=True, eq=False)
class Series:
    network: Network
    cases: pd.DataFrame
    """A row per case: `case` (its label), `adequate`, `category` and `biopsy`."""
    given: Likelihoods
    findings: tuple[Finding, ...] = ()
    measured: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The numbers behind `given`, for the clues that were answered by measurements alone."""

    @cached_property
    def diagnosed(self) -> Diagnosed:
        """The cases that a network is learned from or judged on. Rows that share a label are one patient's."""
        labels = pd.factorize(self.cases["case"].replace("", None))[0]
        # A column of a few values, over and over, names no patients.
        labelled = (labels >= 0) & (labels.max(initial=0) >= len(labels) / 10)
        patients = np.where(labelled, labels, -1 - np.arange(len(labels)))
        truth = (self.cases["biopsy"] == "malignant").to_numpy(int)
        return Diagnosed(self.given, truth, patients).only(self._has_diagnosis)

    @cached_property
    def relearned(self) -> bool:
        """Whether the network was learned from these very cases, so that each is read by one that never saw it."""
        return was_learned_from(self.network, self.diagnosed)

    @cached_property
    def _answered(self) -> np.ndarray:
        return np.sum([~np.isnan(rows[:, 0]) for rows in self.given.values()], axis=0)

    @property
    def _has_belief(self) -> np.ndarray:
        return self.cases["adequate"].to_numpy(bool) & (self._answered > 0)

    @property
    def _has_diagnosis(self) -> np.ndarray:
        return self._has_belief & self.cases["biopsy"].notna().to_numpy()

    def _scores(self) -> Scores:
        scores, known = score_cases(self.network, self.given), self.diagnosed
        structure: Structure = "tree" if any(clue.parent for clue in self.network.clues) else "naive"
        temper = any("tempered" in clue.source for clue in self.network.clues)
        for fold in known.folds(FOLDS) if self.relearned else ():
            recut = {
                name: cut_without(fold, self.network.by_name[name], values[self._has_diagnosis], known.truth)
                for name, values in self.measured.items()
            }
            cases = replace(known, given={**known.given, **recut})
            network = learn_matrices(self.network, cases.only(~fold), structure, temper=temper)
            unseen = score_cases(network, cases.only(fold).given)
            for every, some in zip(scores, unseen, strict=True):
                every[np.flatnonzero(self._has_diagnosis)[fold]] = some
        return scores

    @cached_property
    def results(self) -> pd.DataFrame:
        """Every case with its belief and scores, which an inadequate specimen or a case without answers lacks."""
        scores = self._scores()
        measures = {name: getattr(scores, name) for name in [*SHAPES, *DISTANCES]}
        read = pd.DataFrame(measures, index=self.cases.index).astype("Int64")
        read.insert(0, "band", pd.Categorical.from_codes(scores.band, [band.label for band in self.network.bands]))
        read.insert(0, "malignant", scores.malignant)
        return self.cases.assign(clues_answered=self._answered).join(read[self._has_belief])

    @property
    def complete(self) -> pd.DataFrame:
        """The cases whose curves can be pooled: those with every clue answered."""
        return self.results[self.results["adequate"] & (self.results["clues_answered"] == len(self.network.clues))]

    @property
    def biopsied(self) -> pd.DataFrame:
        return self.results[self._has_diagnosis]

    @cached_property
    def comparison(self) -> "Comparison":
        """The belief as a score against the biopsy, with the reported category as the reader."""
        from biopsybench.evaluation.comparison import Comparison

        known = self.biopsied
        patients, lesions = pd.factorize(self.diagnosed.patients)[0], np.arange(len(known))
        cases = pd.DataFrame({"truth": self.diagnosed.truth, "patient": patients, "lesion": lesions}, known.index)
        opinions = known["category"].where(~known["category"].isin(["0", "6", "C1"]))
        if opinions.notna().any():
            if (opinions == "4").any():
                opinions = opinions.replace(["4A", "4B", "4C"], "4")
            cases["assessment"] = opinions.astype(pd.CategoricalDtype(sorted(opinions.dropna().unique()), ordered=True))
            cases["incomplete"] = known["category"] == "0"
        scores = {"model": "belief_network", "repeat": 1, "fold": 1, "score": known["malignant"].to_numpy()}
        words = Words(reader="cytologist") if self.network.scale == "fnac" else Words()
        schema = Schema(name="series", columns=(), positive=("malignant",), scale=self.network.scale, words=words)
        return Comparison(pd.DataFrame({"row": known.index, **scores}), cases, schema)

    def estimate(self, metric: str) -> Estimate:
        found = self.comparison.metrics().set_index(["model", "metric"]).loc["belief_network", metric]
        return Estimate(metric, *found[["value", "lower", "upper", "n", "note"]])

    def export(self) -> pd.DataFrame:
        note = "teaching example" if self.network.teaching else "held out in folds" if self.relearned else ""
        table = self.results.assign(network=self.network.title, note=note)
        return table.reset_index(drop=table.index.name is None)

    def sentences(self) -> list[str]:
        """Say how many cancers and benign lesions fall in the lowest band, the one that would spare a biopsy."""
        lowest = self.network.bands[0].label
        said = []
        for diagnosis, noun in [("malignant", "cancer"), ("benign", "benign lesion")]:
            bands = self.biopsied["band"][self.biopsied["biopsy"] == diagnosis]
            if total := len(bands):
                count = int((bands == lowest).sum())
                share = proportion("share", count, total).text(".1%" if total > 100 else ".0%", INTERVAL)
                said.append(f"Of {counted(total, noun)}, {count:,} fell in the band “{lowest}”: {share}.")
        return said

    def bands_by(self, group: str) -> pd.DataFrame:
        """Count the bands within each reported `category` or `biopsy` result."""
        bands = self.results["band"].cat.add_categories("No belief").fillna("No belief")
        counts = pd.crosstab(self._groups(self.results, group), bands).rename(columns=str)
        named = [band.label for band in self.network.bands if band.name != "undecided" or band.label in counts]
        return counts.reindex(columns=list(dict.fromkeys([*named, *counts])), fill_value=0)

    def score_counts(self, score: str, group: str) -> pd.DataFrame:
        """Count the complete cases with each value of a score, as in the paper's table 7."""
        return pd.crosstab(self._groups(self.complete, group), self.complete[score]).rename(columns=str)

    def _groups(self, cases: pd.DataFrame, group: str) -> pd.Series:
        names = CATEGORIES[self.network.scale] if group == "category" else {each: each.title() for each in DIAGNOSES}
        title = "Reported" if group == "category" else "Biopsy"
        return cases[group].map(names).fillna("Not recorded").rename(title)


def series_of(network: Network, cases: Sequence[Case]) -> Series:
    """Gather cases whose answers this network understands."""
    rows = [(case.label, case.adequate, case.category, case.biopsy) for case in cases]
    table = pd.DataFrame(rows, columns=["case", "adequate", "category", "biopsy"])
    return Series(network, table, likelihoods(network, [case.evidence for case in cases]))
