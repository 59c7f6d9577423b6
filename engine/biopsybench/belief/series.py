"""Many cases read with one version of a network, and the paper's analyses of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biopsybench.belief.cases import CATEGORIES, Case
from biopsybench.belief.evidence import Likelihoods, likelihoods
from biopsybench.belief.network import DIAGNOSES, Network
from biopsybench.belief.scores import score_cases
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import proportion
from biopsybench.prose import INTERVAL
from biopsybench.tables.schema import Finding, Schema, Words

if TYPE_CHECKING:
    from biopsybench.evaluation.comparison import Comparison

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

    @cached_property
    def results(self) -> pd.DataFrame:
        """Every case with its belief and scores, which are missing where the specimen is inadequate."""
        scores = score_cases(self.network, self.given)
        measures = {name: getattr(scores, name) for name in [*SHAPES, *DISTANCES]}
        read = pd.DataFrame(measures, index=self.cases.index).astype("Int64")
        read.insert(0, "band", pd.Categorical.from_codes(scores.band, [band.label for band in self.network.bands]))
        read.insert(0, "malignant", scores.malignant)
        answered = np.sum([~np.isnan(rows[:, 0]) for rows in self.given.values()], axis=0)
        return self.cases.assign(clues_answered=answered).join(read[self.cases["adequate"].to_numpy(bool)])

    @property
    def complete(self) -> pd.DataFrame:
        """The cases whose curves can be pooled: those with every clue answered."""
        return self.results[self.results["adequate"] & (self.results["clues_answered"] == len(self.network.clues))]

    @property
    def biopsied(self) -> pd.DataFrame:
        return self.results.dropna(subset=["malignant", "biopsy"])

    @cached_property
    def comparison(self) -> "Comparison":
        """The belief as a score against the biopsy, with the reported category as the reader."""
        from biopsybench.evaluation.comparison import Comparison

        known = self.biopsied
        places = np.arange(len(known))
        cases = pd.DataFrame(
            {"truth": (known["biopsy"] == "malignant").astype(int), "patient": places, "lesion": places}
        )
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

    @cached_property
    def auc(self) -> Estimate:
        found = self.comparison.metrics().query("model == 'belief_network' and metric == 'auc'").iloc[0]
        return Estimate("auc", *found[["value", "lower", "upper", "n", "note"]])

    def export(self) -> pd.DataFrame:
        note = "teaching example" if self.network.teaching else ""
        table = self.results.assign(network=self.network.title, note=note)
        return table.reset_index(drop=table.index.name is None)

    def sentences(self) -> list[str]:
        """Say how many cancers and benign lesions fall in the lowest band, the one that would spare a biopsy."""
        lowest = self.network.bands[0].label
        said = []
        for diagnosis, nouns in [("malignant", ("cancer", "cancers")), ("benign", ("benign lesion", "benign lesions"))]:
            bands = self.biopsied["band"][self.biopsied["biopsy"] == diagnosis]
            if total := len(bands):
                count = int((bands == lowest).sum())
                share = proportion("share", count, total).text(".1%" if total > 100 else ".0%", INTERVAL)
                said.append(f"Of {total:,} {nouns[total > 1]}, {count:,} fell in the band “{lowest}”: {share}.")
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
