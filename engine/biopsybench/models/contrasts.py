"""A regression's weights as ratios that can be read: a level against the commonest one, a number by a round step."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from biopsybench.fitting.encoding import Encoding

_WIDEST_ERROR = 2.5
"""Past this standard error, an interval spans four powers of ten, and the ratio means nothing."""


def ratio_table(
    ratio: str, encoding: Encoding, weights: np.ndarray, errors: np.ndarray, spreads: np.ndarray, varies: np.ndarray
) -> pd.DataFrame:
    """Return `input`, the `change` in words, the `ratio`, `lower` and `upper`, with 95% Wald intervals.

    A number rises by the power of ten nearest to its standard deviation, so that inputs in any unit can share a
    chart. An ordinal input rises by one level. A ratio is NaN where the data cannot give it, as for two inputs that
    say the same.
    """
    features, rows = encoding.features, []
    for place, (feature, reference) in enumerate(zip(features, _references(encoding), strict=True)):
        if place == reference or not varies[place]:
            continue
        step = 10.0 ** round(np.log10(spreads[place])) if feature.input.kind == "number" else 1.0
        effect = weights[place] - (weights[reference] if reference >= 0 else 0)
        limits = effect + ndtri(0.975) * errors[place] * np.array([0, -1, 1])
        if errors[place] * max(1, step / spreads[place]) > _WIDEST_ERROR:
            limits[:] = np.nan
        name = feature.input.name
        change = {
            "number": f"{name}, {step:g} more",
            "ordinal": f"{name}, a step towards {''.join(feature.input.levels[-1:])}",
            "nominal": f"{name} {feature.level}, against {features[reference].level}",
        }[feature.input.kind]
        rows.append((name, change, *np.exp(limits * step / spreads[place])))
    return pd.DataFrame(rows, columns=["input", "change", ratio, "lower", "upper"])


def contrast_errors(encoding: Encoding, covariance: np.ndarray) -> np.ndarray:
    """Return the standard error of each feature's weight less its reference's. An intercept comes last."""
    references = _references(encoding)
    contrasts = np.eye(len(references), len(covariance)) - (references[:, None] == np.arange(len(covariance)))
    return np.sqrt((contrasts @ covariance * contrasts).sum(axis=1).clip(0))


def _references(encoding: Encoding) -> np.ndarray:
    """Return, for each feature, the feature that it is set against, or -1."""
    references: list[int] = []
    for each in encoding.inputs:
        references += [len(references) + int(np.argmax(each.fill)) if each.kind == "nominal" else -1 for _ in each.fill]
    return np.array(references)
