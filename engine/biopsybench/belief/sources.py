"""A network learned from what a lab has: a series, or its saved cases."""

from collections.abc import Sequence

from biopsybench.belief.cases import Case
from biopsybench.belief.editing import changed, with_prior
from biopsybench.belief.learning import TEMPERED, Structure, learn_matrices
from biopsybench.belief.network import Network
from biopsybench.belief.series import Series, series_of
from biopsybench.errors import InputError

# Cases of each diagnosis. With this many, a probability near one half is known to about ±0.17.
ENOUGH = 30


def from_series(series: Series, structure: Structure, learn_prior: bool) -> Network:
    """Count the matrices of a series' own network in its adequate, biopsied cases."""
    truth = series.diagnosed.truth
    if truth.all() or not truth.any():
        raise InputError("Learning needs both benign and malignant cases. Add biopsy results of both kinds.")
    learned = learn_matrices(series.network, series.diagnosed, structure)
    network = changed(learned, description=f"Learned from {len(truth):,} of the lab's cases. {TEMPERED}")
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
