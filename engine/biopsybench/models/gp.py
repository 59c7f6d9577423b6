"""The registry entries of genetic programming."""

from collections.abc import Mapping
from typing import Any

from biopsybench.evolution.classifiers import DGPClassifier, GPClassifier
from biopsybench.fitting.entry import ModelEntry
from biopsybench.tables.dataset import Dataset

_SOURCE = "Ludwig 2010"
_TUNING = {"parsimony": [0.5, 1.0, 2.0]}
_DEFAULT = GPClassifier()


def _cost(dataset: Dataset, settings: Mapping[str, Any]) -> str | None:
    programs = settings["population_size"] * settings["generations"] * settings["bag"]
    times = programs / (_DEFAULT.population_size * _DEFAULT.generations)
    if times < 20:
        return None
    return f"Each fit will try up to {programs:,} programs, {times:.0f} times as many as with the default settings."


GP = ModelEntry(
    name="gp",
    title="Genetic programming",
    description="Evolves a short formula that you can read, check and copy into a spreadsheet.",
    source=_SOURCE,
    estimator=GPClassifier,
    presets={"paper": GPClassifier.paper_settings},
    tuning=_TUNING,
    cost=_cost,
)
DGP = ModelEntry(
    name="dgp",
    title="Distributed genetic programming",
    description="Evolves a short formula on several islands, which now and then share their best.",
    source=_SOURCE,
    estimator=DGPClassifier,
    presets={"paper": DGPClassifier.paper_settings},
    tuning=_TUNING,
    cost=_cost,
)
