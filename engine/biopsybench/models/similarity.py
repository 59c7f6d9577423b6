"""How far each new case is from each stored one: by K* (Cleary and Trigg 1995), Euclidean or Hamming distance.

Cases are rows of codes, with NaN for a missing value. An input that the new case lacks is left out.
"""

from typing import Literal

import numpy as np

from biopsybench.compiled import kernel
from biopsybench.tables.schema import Kind

Measure = Literal["kstar", "euclidean", "hamming"]

# For the Hamming distance, two numbers match if they are within this share of the input's range.
HAMMING_TOLERANCE = 0.1
# An input with more distinct values than this is represented by its quantiles when K* finds its scale.
MAX_DISTINCT = 600
_LINEAR, _SQUARED, _STEP = range(3)


class Distances:
    """Prepares what each input costs for every new case, then gives distances for a block of them at a time.

    The K* distance is minus the logarithm of the probability of transforming one case into the other, up to a
    constant for each new case. The Euclidean one is squared, with every input scaled to its range.
    """

    def __init__(self, new: np.ndarray, stored: np.ndarray, kinds: list[Kind], measure: Measure, blend: float) -> None:
        # The kernel checks no index, and the stored cases may come from an uploaded model file.
        self.new, self.stored = new, np.ascontiguousarray(stored.reshape(len(stored), len(kinds)).T)
        nominal = np.array([kind == "nominal" for kind in kinds])
        ranges = np.nan_to_num(np.fmax.reduce(stored) - np.fmin.reduce(stored))
        self.shapes = np.where(nominal, _STEP, {"kstar": _LINEAR, "euclidean": _SQUARED, "hamming": _STEP}[measure])
        self.tolerances = np.where([kind == "number" for kind in kinds], HAMMING_TOLERANCE * ranges, 0)
        # What a difference costs, and what it costs when the stored case lacks the input.
        self.rates, self.gaps = np.ones(new.shape), np.ones(new.shape)
        if measure == "euclidean":
            self.rates /= np.where(nominal | (ranges == 0), 1, ranges) ** 2
        elif measure == "kstar":
            for column, values in enumerate(self.stored):
                asked, places = np.unique(new[:, column], return_inverse=True)
                rates, gaps = _kstar_rates(asked, *_distribution(values), nominal[column], blend / 100)
                self.rates[:, column], self.gaps[:, column] = rates[places], gaps[places]

    def of(self, block: slice) -> np.ndarray:
        new = np.ascontiguousarray(self.new[block])
        return _distances(new, self.stored, self.shapes, self.tolerances, self.rates[block], self.gaps[block])


def _distribution(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = values[~np.isnan(values)]
    if len(np.unique(known)) > MAX_DISTINCT:
        known = np.sort(known)[np.linspace(0, len(known) - 1, MAX_DISTINCT).round().astype(int)]
    distinct, counts = np.unique(known, return_counts=True)
    return distinct, counts.astype(float)


@kernel()
def _kstar_rates(
    asked: np.ndarray, values: np.ndarray, counts: np.ndarray, nominal: bool, blend: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each asked value, find the rate at which exp(-rate × difference) takes in `blend` of the stored cases.

    The number taken in is (Σp)² / Σp². It runs from the nearest cases alone, at a high rate, to all of them.
    A stored case that lacks the input counts as the average one.
    """
    rates, gaps = np.zeros(len(asked)), np.zeros(len(asked))
    for place in range(len(asked)):
        if np.isnan(asked[place]) or len(values) == 0:
            continue
        difference = (values != asked[place]) * 1.0 if nominal else np.abs(values - asked[place])
        least = difference.min()
        beyond = difference - least
        if beyond.max() == 0:
            continue
        # Decimal fractions that are equally near differ in their last bits.
        nearest = counts[beyond <= 1e-9 * beyond.max()].sum()
        aim = nearest + blend * (counts.sum() - nearest)
        rate, low, high = 1 / (blend * beyond.mean()), 0.0, np.inf
        for _ in range(100):
            first = second = first_moment = second_moment = 0.0
            for each in range(len(values)):
                p = np.exp(-rate * beyond[each])
                first += counts[each] * p
                second += counts[each] * p * p
                first_moment += counts[each] * p * beyond[each]
                second_moment += counts[each] * p * p * beyond[each]
            excess = np.log(first * first / second / aim)
            if abs(excess) < 1e-7:
                break
            low, high = (rate, high) if excess > 0 else (low, rate)
            # Newton's step on the logarithm of the rate, or bisection when that leaves the bracket.
            slope = 2 * rate * (second_moment / second - first_moment / first)
            rate *= np.exp(min(max(-excess / slope, -3.0), 3.0))
            if not low < rate < high:
                rate = 2 * low if high == np.inf else (low + high) / 2
        rates[place], gaps[place] = rate, rate * least - np.log(first / counts.sum())
    return rates, gaps


@kernel()
def _distances(
    new: np.ndarray, stored: np.ndarray, shapes: np.ndarray, tolerances: np.ndarray, rates: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    distances = np.zeros((len(new), stored.shape[1]))
    for row in range(len(new)):
        total = distances[row]
        for column in range(len(stored)):
            value, rate, gap = new[row, column], rates[row, column], gaps[row, column]
            if np.isnan(value):
                continue
            values, shape, tolerance = stored[column], shapes[column], tolerances[column]
            for each in range(len(values)):
                difference = abs(values[each] - value)
                cost = (
                    difference
                    if shape == _LINEAR
                    else difference**2
                    if shape == _SQUARED
                    else 1.0 * (difference > tolerance)
                )
                total[each] += gap if np.isnan(difference) else rate * cost
    return distances
