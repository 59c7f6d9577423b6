"""The fitted models that can be written down in full."""

import pandas as pd

from biopsybench.evolution.estimator import FormulaModel
from biopsybench.evolution.exports import level_values, missing_value
from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO
from biopsybench.figures.tables import estimates
from biopsybench.models.logistic import LogisticClassifier
from biopsybench.prognosis.cox import CoxModel
from biopsybench.reports.document import Block, Formula, Table
from biopsybench.studies.results import StudyResult

MOST_ODDS_RATIOS = 60
_NOTATION = (
    "Inputs are in their original units. In a formula, square brackets count 1 if what they hold is true, and 0 if "
    f"not. A division by, or the logarithm of, a number nearer to zero than {NEAR_ZERO:f} gives 0, and what goes into "
    f"exp is held between −{EXP_LIMIT:g} and {EXP_LIMIT:g}."
)


def fitted_models(result: StudyResult) -> list[Block]:
    blocks: list[Block] = []
    fits = {label: result.fitted(label) for label in result.trained}
    for label, model in fits.items():
        if isinstance(model, FormulaModel):
            blocks += _formula(label, model)
        elif isinstance(model, LogisticClassifier) and len(ratios := model.odds_ratios()) <= MOST_ODDS_RATIOS:
            cells = {"Change": ratios["change"], "Odds ratio (95% interval)": estimates(ratios, "odds_ratio", ".2f")}
            blocks.append(Table(f"Odds ratios of {label}, fitted on all cases.", pd.DataFrame(cells)))
        elif isinstance(model, CoxModel) and len(ratios := model.hazard_ratios()) <= MOST_ODDS_RATIOS:
            shown = estimates(ratios, "hazard_ratio", ".2f")
            cells = {"Change": ratios["change"], "Hazard ratio (95% interval)": shown}
            blocks.append(Table(f"Hazard ratios of {label}, fitted on all cases.", pd.DataFrame(cells)))
    return blocks + [_NOTATION] * any(isinstance(model, FormulaModel) for model in fits.values())


def _formula(label: str, model: FormulaModel) -> list[Block]:
    scale = "log hazard ratio" if model.hazard_ else "log-odds"
    lines = [
        f"F = {text}\n{scale} = {formula.intercept:.4g} {formula.slope:+.4g} × F"
        for text, formula in zip(model.formula_.split("\n", model.bag - 1), model.formulas, strict=True)
    ]
    averaged = f" It averages the {scale} of these {model.bag} formulas." if model.bag > 1 else ""
    legend = [
        (
            feature.name,
            "1 if so, and 0 if not"
            if feature.level is not None
            else ", ".join(f"{level} = {value:g}" for level, value in level_values(feature).items()) or "The number",
            f"{missing_value(feature):.4g}",
        )
        for feature in model.features_used().values()
    ]
    names = Table(f"The names in {label}'s formula.", pd.DataFrame(legend, columns=["Name", "Value", "If missing"]))
    return [f"{label}, fitted on all cases.{averaged}", Formula("\n".join(lines)), *[names] * bool(legend)]
