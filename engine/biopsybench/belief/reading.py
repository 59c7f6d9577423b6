"""One case read by a network: the belief, the path to it, and what deserves another look."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from biopsybench.belief.evidence import Evidence, check_evidence, likelihoods
from biopsybench.belief.inference import beliefs, log_joint, log_odds, mutual_information
from biopsybench.belief.network import Band, Clue, Network
from biopsybench.belief.scores import Scores, score_cases
from biopsybench.errors import InputError

# A clue that changes the odds by less than this is too weak to be called a dissenter.
DISSENTING_ODDS = 1.5


@dataclass(frozen=True)
class Reading:
    network: Network
    evidence: Evidence
    malignant: float
    band: Band
    curve: list[float]
    """P(benign) at the prior and after each answered clue."""
    peaks: int
    troughs: int
    crossings: int
    hamming: int | None
    clue_distance: int | None

    @property
    def benign(self) -> float:
        return self.curve[-1]

    @property
    def answered(self) -> list[Clue]:
        return [clue for clue in self.network.clues if clue.name in self.evidence]

    def summary(self) -> dict[str, Any]:
        names = ["benign", "malignant", "band", "curve", "peaks", "troughs", "crossings", "hamming", "clue_distance"]
        return {name: getattr(self, name) for name in names} | {
            "band": self.band.name,
            "network": self.network.title,
            "note": "teaching example" if self.network.teaching else None,
        }

    def dissenters(self) -> list[Clue]:
        """Return the clues that, given the rest, pull away from where the evidence as a whole leads."""
        without = [{name: each for name, each in self.evidence.items() if name != c.name} for c in self.answered]
        prior, whole, *rest = log_odds(self.network, likelihoods(self.network, [{}, self.evidence, *without]))
        pulls = np.sign(np.round(whole - prior, 9)) * (whole - np.array(rest))
        return [self.answered[place] for place in np.argsort(pulls) if pulls[place] <= -np.log(DISSENTING_ODDS)]

    def information(self, skipped: Collection[str] = ()) -> dict[str, float]:
        """Return the bits about the diagnosis that each open clue is expected to give, the most telling first."""
        waiting = [clue for clue in self.network.clues if clue.name not in self.evidence and clue.name not in skipped]
        futures = [{**self.evidence, clue.name: outcome} for clue in waiting for outcome in clue.outcomes]
        joints = log_joint(self.network, likelihoods(self.network, futures))
        bits = {}
        for clue in waiting:
            joint, joints = np.split(joints, [len(clue.outcomes)], axis=1)
            bits[clue.name] = mutual_information(beliefs(joint.ravel()).reshape(joint.shape))
        return dict(sorted(bits.items(), key=lambda item: -item[1]))


def read(network: Network, given: Mapping[str, Any]) -> Reading:
    evidence = check_evidence(network, given)
    scores = score_cases(network, likelihoods(network, [evidence]))
    curve = scores.curve[0]
    if np.isnan(curve[-1]):
        raise InputError(_contradiction(network, curve))
    hamming, clue_distance = (None if np.isnan(each[0]) else int(each[0]) for each in scores[-2:])
    return Reading(
        network=network,
        evidence=evidence,
        malignant=float(scores.malignant[0]),
        band=network.bands[scores.band[0]],
        curve=curve[[True, *(clue.name in evidence for clue in network.clues)]].tolist(),
        peaks=int(scores.peaks[0]),
        troughs=int(scores.troughs[0]),
        crossings=int(scores.crossings[0]),
        hamming=hamming,
        clue_distance=clue_distance,
    )


def read_many(network: Network, cases: Sequence[Mapping[str, Any]]) -> Scores:
    """Score many cases at once. Each is a map like the one that `read` takes."""
    scores = score_cases(network, likelihoods(network, cases))
    if len(impossible := np.flatnonzero(np.isnan(scores.malignant))):
        raise InputError(f"Case {impossible[0] + 1}: {_contradiction(network, scores.curve[impossible[0]])}")
    return scores


def _contradiction(network: Network, curve: np.ndarray) -> str:
    """Name the answers that leave no diagnosis possible, given a curve that ends in NaN."""
    last = int(np.isnan(curve).argmax())
    certain = np.flatnonzero(np.isin(curve[1:last], [0, 1]))[:1]
    names = " and ".join(network.clues[place].name for place in [*certain, last - 1])
    return (
        f"The evidence is contradictory: under this network, neither diagnosis allows what was entered for {names}. "
        "Revise it, or give likelihoods instead of a certain outcome."
    )
