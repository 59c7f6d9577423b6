"""What the names and the signs in a formula stand for, on a page, in a report and in an export."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO
from biopsybench.fitting.encoding import Feature

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel


def level_values(feature: Feature) -> dict[str, float]:
    """Return the number that each word stands for in a feature."""
    levels = feature.input.levels
    if feature.level is None:
        return {level: float(place) for place, level in enumerate(levels, 1)}
    return {level: float(level == feature.level) for level in levels}


def missing_value(feature: Feature) -> float:
    return feature.input.fill[0 if feature.level is None else feature.input.levels.index(feature.level)]


def legend(model: "FormulaModel", units: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each name in the formula. `units` gives the unit of any input that has one."""
    rows = [
        (feature.name, _meaning(feature, units.get(feature.input.name)), f"{missing_value(feature):.4g}")
        for feature in model.features_used().values()
    ]
    return pd.DataFrame(rows, columns=["Name", "Value", "If missing"])


def _meaning(feature: Feature, unit: str | None) -> str:
    if feature.input.kind == "number":
        return f"In {unit}" if unit else "The number as it is in the data"
    if feature.input.kind == "nominal":
        return "1 if so, and 0 if not"
    return ", ".join(f"{level} = {value:g}" for level, value in level_values(feature).items())


def reading_notes(model: "FormulaModel") -> str:
    """Explain only the signs that the formula uses."""
    used = {node.name for formula in model.formulas for node in formula.tree}
    notes = {
        "Square brackets count 1 if what they hold is true, and 0 if not.": "[" in model.formula_,
        f"Dividing by a number nearer to zero than {NEAR_ZERO:f} gives 0.": "div" in used,
        f"A logarithm ignores the sign, and is 0 for a number nearer to zero than {NEAR_ZERO:f}.": "log" in used,
        f"What goes into exp is held between −{EXP_LIMIT:g} and {EXP_LIMIT:g}.": "exp" in used,
        "Inputs are in their original units.": True,
    }
    return " ".join(note for note, applies in notes.items() if applies)
