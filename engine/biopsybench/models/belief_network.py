"""Hamilton's belief network with its matrices counted from the training cases."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.belief.editing import changed
from biopsybench.belief.files import MAX_CLUES, shipped_network
from biopsybench.belief.inference import beliefs, log_joint
from biopsybench.belief.inputs import coded_likelihoods, flat_network, with_benign_codes
from biopsybench.belief.learning import TEMPERED, Diagnosed, Structure, learn_matrices
from biopsybench.belief.network import HAMILTON_BANDS, Network
from biopsybench.errors import InputError
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.tables.dataset import Dataset


@dataclass(repr=False, eq=False)
class BeliefNetworkClassifier(Classifier):
    """Each input is a clue. A missing value is a skipped clue, so nothing is imputed."""

    structure: Annotated[
        Structure,
        Field(title="Structure", description="Naive: clues depend on the diagnosis alone. Tree: also on one other."),
    ] = "naive"
    outcomes: Annotated[
        int, Field(ge=2, le=20, title="Outcomes per measurement", description="The most ranges a number is cut into.")
    ] = 4
    smoothing: Annotated[
        float, Field(gt=0, le=1000, title="Smoothing", description="Added to every count, so none is zero.")
    ] = 1.0
    temper: Annotated[
        bool, Field(title="Temper the clues", description="Keeps related clues from making the belief too sure.")
    ] = True

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        truth = self._begin_fit(X, y)
        inputs, codes = self.encoding_.inputs, self.encoding_.codes(X)
        flat = flat_network(inputs, codes, truth, self.outcomes)
        patients = np.arange(len(truth)) if groups is None else np.asarray(groups)
        cases = Diagnosed(coded_likelihoods(flat, inputs, codes), truth, patients)
        network = learn_matrices(flat, cases, self.structure, self.smoothing, self.temper)
        self.network_ = with_benign_codes(network).model_dump(mode="json")
        return self

    def to_state(self) -> dict[str, Any]:
        """A stored fit without `temper` has plain counts. Written so again, a model file keeps its identity."""
        state = super().to_state()
        if not self.temper:
            del state["settings"]["temper"]
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return super().from_state(state | {"settings": {"temper": False} | state["settings"]})

    def _risk(self, X: Any) -> np.ndarray:
        network = Network.model_validate(self.network_)
        given = coded_likelihoods(network, self.encoding_.inputs, self.encoding_.codes(X))
        return beliefs(log_joint(network, given))[1]


def network_from(dataset: Dataset, structure: Structure) -> Network:
    """Make a new network for readers to answer, with a clue for each input."""
    if (inputs := dataset.inputs.shape[1]) > MAX_CLUES:
        raise InputError(f"The dataset has {inputs} inputs, and a reader can answer {MAX_CLUES}. Ignore some columns.")
    model, schema = BeliefNetworkClassifier(structure), dataset.schema
    return changed(
        Network.model_validate(model.fit(dataset.inputs, dataset.target, dataset.patients).network_),
        name=f"Learned from {schema.name}"[:200],
        description=f"Learned from {len(dataset.target):,} cases. The prior is their share of cancers. {TEMPERED}",
        scale=schema.scale,
        bands=shipped_network("birads").bands if schema.scale == "birads" else HAMILTON_BANDS,
    )


ENTRY = ModelEntry(
    name="belief_network",
    title="Belief network",
    description="Weighs each clue by how often it is seen in benign and in malignant cases.",
    source="Hamilton, Anderson, Bartels and Thompson 1994",
    estimator=BeliefNetworkClassifier,
    tuning={"structure": ["naive", "tree"], "outcomes": [3, 4, 6]},
)
