"""The compiled loops. Each takes `weights[draw, patient]`, so that a point estimate is one draw of ones.

Scores are sorted once beforehand and never again, which makes a draw one pass over the cases. Indices are unsigned,
which spares numba a test for negative ones at every step.
"""

import numpy as np

from biopsybench.compiled import kernel

# Keeps 5% of 20 cancers at one whole cancer, whichever way the product was rounded.
SLACK = 1e-7
AREA, SPECIFICITY, ACHIEVABLE, PRECISION_AREA = range(4)


@kernel()
def resample(weights: np.ndarray, ends: np.ndarray, seeds: np.ndarray) -> None:
    """Count how often each patient is picked, within strata that end at `ends`. The generator is SplitMix64."""
    half = np.uint64(32)
    for draw in range(len(weights)):
        state, start = seeds[draw], 0
        for end in ends:
            counts, size = weights[draw, start:end], np.uint64(end - start)
            for pick in range(0, end - start, 2):
                state += np.uint64(0x9E3779B97F4A7C15)
                bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                bits ^= bits >> np.uint64(31)
                counts[(bits >> half) * size >> half] += 1
                if pick + 1 < end - start:
                    counts[(bits & np.uint64(0xFFFFFFFF)) * size >> half] += 1
            start = end


@kernel()
def accumulate(weight: np.ndarray, patients: np.ndarray, totals: np.ndarray) -> float:
    total, after = 0, totals[1:]
    for place in range(len(patients)):
        total += weight[patients[place]]
        after[place] = total
    return float(total)


@kernel()
def read_curve(
    weights: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
    steps: np.ndarray,
    misses: np.ndarray,
    prevalence: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out[draw, point]` with what the ROC curve gives at each share of cancers missed, in rising order.

    `positives` and `negatives` are each class's patients by rising score. A row of `steps` is one distinct score among
    the positives: the positives up to and including it, the negatives below it, and those up to and including it.
    Both areas run from no cancer missed up to the point. Precision is taken at `prevalence[draw]`.
    """
    missed, cleared = np.zeros(len(positives) + 1, np.int32), np.zeros(len(negatives) + 1, np.int32)
    for draw in range(len(weights)):
        ill, well = accumulate(weights[draw], positives, missed), accumulate(weights[draw], negatives, cleared)
        if ill == 0 or well == 0:
            continue
        step, before, area, precision_area = 0, 0.0, 0.0, 0.0
        scale = ill / well * (1 - prevalence[draw]) / prevalence[draw]
        for point in range(len(misses)):
            budget = misses[point] * ill
            while step < len(steps) and missed[steps[step, 0]] <= budget + SLACK:
                after, low, high = missed[steps[step, 0]], cleared[steps[step, 1]], cleared[steps[step, 2]]
                area += (after - before) * (low + high) / 2
                precision_area += (after - before) * (ill - before) / max(ill - before + (well - low) * scale, 1.0)
                step, before = step + 1, float(after)
            part, lowest, reached = 0.0, well, well
            if step < len(steps):
                part, lowest = max(budget - before, 0.0), float(cleared[steps[step, 1]])
                reached = lowest + (cleared[steps[step, 2]] - lowest) * part / (missed[steps[step, 0]] - before)
            out[draw, point, AREA] = (area + part * (lowest + reached) / 2) / (ill * well)
            out[draw, point, SPECIFICITY] = reached / well
            out[draw, point, ACHIEVABLE] = lowest / well
            out[draw, point, PRECISION_AREA] = precision_area / ill


@kernel()
def choose_thresholds(
    weights: np.ndarray,
    patients: np.ndarray,
    folds: np.ndarray,
    scores: np.ndarray,
    misses: np.ndarray,
    unseen: float,
    out: np.ndarray,
) -> None:
    """Fill `out[draw, fold]` with the highest threshold that misses at most `misses[draw]` of other folds' cancers.

    The cancers come by rising score, and `unseen` more are taken to score below everything. Where no threshold will
    do, `out` keeps what it held.
    """
    for draw in range(len(weights)):
        weight, in_fold, total = weights[draw], np.zeros(out.shape[1], np.int64), 0
        for place in range(len(patients)):
            in_fold[folds[place]] += weight[patients[place]]
            total += weight[patients[place]]
        for fold in range(out.shape[1]):
            budget = misses[draw] * (total - in_fold[fold] + unseen) - unseen + SLACK
            for place in range(len(patients)):
                if budget < 0:
                    break
                if folds[place] != fold and weight[patients[place]] > 0:
                    out[draw, fold] = scores[place]
                    budget -= weight[patients[place]]


@kernel()
def tally(
    weights: np.ndarray,
    patients: np.ndarray,
    folds: np.ndarray,
    scores: np.ndarray,
    thresholds: np.ndarray,
    cells: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each case to `out[draw, cell, flagged]`."""
    for draw in range(len(weights)):
        weight, threshold, counts = weights[draw], thresholds[draw], out[draw]
        for case in range(len(patients)):
            counts[cells[case], np.uint8(scores[case] >= threshold[folds[case]])] += weight[patients[case]]
