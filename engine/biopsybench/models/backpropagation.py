"""A network of logistic units with one hidden layer.

The image networks are trained here, because scikit-learn takes too long over their thousands of epochs.
"""

import numpy as np
from scipy.special import expit

from biopsybench.fitting.estimator import Monitor, Progress

RATE = 0.2
MOMENTUM = 0.9
_REPORT_EVERY = 25


def initial_weights(inputs: int, hidden: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the weights of both layers and then their biases, as `forward` takes them."""
    shapes = [((inputs, hidden), inputs), ((hidden, 1), hidden), ((hidden,), inputs), ((1,), hidden)]
    return [rng.uniform(-1, 1, shape) / np.sqrt(feeding) for shape, feeding in shapes]


def forward(weights: list[np.ndarray], matrix: np.ndarray) -> np.ndarray:
    """Return the output for each row."""
    to_hidden, to_output, hidden_bias, output_bias = weights
    return expit(expit(matrix @ to_hidden + hidden_bias) @ to_output + output_bias)[:, 0]


def descend(
    weights: list[np.ndarray],
    matrix: np.ndarray,
    positive: np.ndarray,
    epochs: int,
    monitor: Monitor | None = None,
    place: tuple[int, int] = (0, 1),
) -> list[np.ndarray]:
    """Return a logistic network's weights after gradient descent with momentum on the mean log loss.

    The columns should be centred, with a total variance near 2 to 4. For the monitor, `place` is how many
    networks are done, and of how many.
    """
    to_hidden, to_output, hidden_bias, output_bias = weights
    first = np.vstack([to_hidden, hidden_bias]).T.astype(np.float32, order="C")
    second = np.append(to_output, output_bias).astype(np.float32)
    # Cases run along the rows' length, and a row of ones carries each layer's bias.
    cases = np.vstack([matrix.T, np.ones(len(matrix))]).astype(np.float32, order="C")
    layer = np.ones((len(second), len(matrix)), np.float32)
    hidden, slope, target = layer[:-1], np.empty_like(layer[:-1]), positive.astype(np.float32)
    first_step, second_step = np.zeros_like(first), np.zeros_like(second)
    for epoch in range(epochs):
        if monitor and epoch % _REPORT_EVERY == 0:
            monitor(Progress((place[0] + epoch / epochs) / place[1]))
        _logistic(np.matmul(first, cases, out=hidden))
        error = (_logistic(second @ layer) - target) * (RATE / len(matrix))
        np.subtract(1, hidden, out=slope)
        slope *= hidden
        slope *= error
        first_step = MOMENTUM * first_step - second[:-1, None] * (slope @ cases.T)
        second_step = MOMENTUM * second_step - layer @ error
        first += first_step
        second += second_step
    return [part.astype(float) for part in (first[:, :-1].T, second[:-1, None], first[:, -1], second[-1:])]


def _logistic(values: np.ndarray) -> np.ndarray:
    """In place, through tanh, which NumPy vectorises and which cannot overflow."""
    values *= 0.5
    np.tanh(values, out=values)
    values *= 0.5
    values += 0.5
    return values
