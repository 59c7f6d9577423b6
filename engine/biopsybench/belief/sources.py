"""A network learned from what a lab has: a dataset, a series, or its saved cases."""

from collections.abc import Sequence

from biopsybench.belief.cases import Case
from biopsybench.belief.editing import changed, with_prior
from biopsybench.belief.files import MAX_CLUES, shipped_network
from biopsybench.belief.learning import Structure, learn_matrices
from biopsybench.belief.network import HAMILTON_BANDS, Network
from biopsybench.belief.series import Series, series_of
from biopsybench.errors import InputError
from biopsybench.tables.dataset import Dataset

# Cases of each diagnosis. With this many, a probability near one half is known to about ±0.17.
ENOUGH = 30
_TEMPERED = "Its clues are tempered, so that related ones do not count twice."


def from_dataset(dataset: Dataset, structure: Structure) -> Network:
    """Make a new network, with a clue for each input."""
    if (inputs := dataset.inputs.shape[1]) > MAX_CLUES:
        raise InputError(f"The dataset has {inputs} inputs, and a reader can answer {MAX_CLUES}. Ignore some columns.")
    from biopsybench.models.belief_network import BeliefNetworkClassifier

    model, schema = BeliefNetworkClassifier(structure), dataset.schema
    return changed(
        Network.model_validate(model.fit(dataset.inputs, dataset.target, dataset.patients).network_),
        name=f"Learned from {schema.name}"[:200],
        description=f"Learned from {len(dataset.target):,} cases. The prior is their share of cancers. {_TEMPERED}",
        scale=schema.scale,
        bands=shipped_network("birads").bands if schema.scale == "birads" else HAMILTON_BANDS,
    )


def from_series(series: Series, structure: Structure, learn_prior: bool) -> Network:
    """Count the matrices of a series' own network in its adequate, biopsied cases."""
    truth = series.diagnosed.truth
    if truth.all() or not truth.any():
        raise InputError("Learning needs both benign and malignant cases. Add biopsy results of both kinds.")
    learned = learn_matrices(series.network, series.diagnosed, structure)
    network = changed(learned, description=f"Learned from {len(truth):,} of the lab's cases. {_TEMPERED}")
    return with_prior(network, float(truth.mean())) if learn_prior else network


def usable_cases(network: Network, cases: Sequence[Case]) -> Series:
    """Gather the answers, given under any version, to clues that this network has with the same outcomes."""
    wanted = {(clue.name, clue.outcomes) for clue in network.clues}
    usable = []
    for case in cases:
        shared = {clue.name for clue in case.network.clues if (clue.name, clue.outcomes) in wanted}
        if evidence := {name: answer for name, answer in case.evidence.items() if name in shared}:
            usable.append(case.but(evidence=evidence))
    return series_of(network, usable)
