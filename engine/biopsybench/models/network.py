"""A network with one hidden layer of logistic units and a logistic output, trained by backpropagation."""

import math
import warnings

import numpy as np
from scipy.special import expit

BATCHES_PER_EPOCH = 4
MAX_BATCH = 1000


def train(
    matrix: np.ndarray, positive: np.ndarray, hidden: int, epochs: int, seed: int | None, decay: float = 0.0
) -> list[np.ndarray]:
    """Return the weights and biases of both layers, after gradient descent with momentum on the log loss.

    The columns should be standardised. `decay` is a ridge penalty on the weights, against the summed loss.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    batch = min(math.ceil(len(matrix) / BATCHES_PER_EPOCH), MAX_BATCH)
    network = MLPClassifier(
        (hidden,),
        activation="logistic",
        solver="sgd",
        # scikit-learn weighs its penalty against one batch.
        alpha=decay * batch / len(matrix),
        batch_size=batch,
        learning_rate_init=0.1,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(np.ascontiguousarray(matrix), positive)
    return [*network.coefs_, *network.intercepts_]


def forward(weights: list[np.ndarray], matrix: np.ndarray) -> np.ndarray:
    """Return the output for each row."""
    to_hidden, to_output, hidden_bias, output_bias = weights
    return expit(expit(matrix @ to_hidden + hidden_bias) @ to_output + output_bias)[:, 0]
