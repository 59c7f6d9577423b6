"""Hamilton's belief network with its matrices counted from the training cases."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from biopsybench.belief.inference import beliefs, log_joint
from biopsybench.belief.inputs import coded_likelihoods, flat_network, with_benign_codes
from biopsybench.belief.learning import Diagnosed, Structure, learn_matrices
from biopsybench.belief.network import Network
from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier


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

    def _risk(self, X: Any) -> np.ndarray:
        network = Network.model_validate(self.network_)
        given = coded_likelihoods(network, self.encoding_.inputs, self.encoding_.codes(X))
        return beliefs(log_joint(network, given))[1]


ENTRY = ModelEntry(
    name="belief_network",
    title="Belief network",
    description="Weighs each clue by how often it is seen in benign and in malignant cases.",
    source="Hamilton, Anderson, Bartels and Thompson 1994",
    estimator=BeliefNetworkClassifier,
    tuning={"structure": ["naive", "tree"], "outcomes": [3, 4, 6]},
)
