"""The trained models: their settings, and those fits that can be written down in full."""

from collections import Counter
from copy import copy
from typing import Any

import pandas as pd

from biopsybench.evolution.estimator import FormulaModel
from biopsybench.evolution.legend import legend, reading_notes
from biopsybench.evolution.notation import as_text
from biopsybench.figures.tables import estimates
from biopsybench.fitting.estimator import Model
from biopsybench.models.logistic import LogisticClassifier
from biopsybench.prognosis.cox import CoxModel
from biopsybench.prose import counted, listing
from biopsybench.reports.document import Block, Formula, Table
from biopsybench.reports.privacy import RARE, rare_levels
from biopsybench.studies.plan import ModelChoice
from biopsybench.studies.results import StudyResult
from biopsybench.studies.training import INNER_FOLDS, tuning_grid
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import FEWEST_NAMED

MOST_RATIOS = 60


def model_methods(result: StudyResult, choice: ModelChoice) -> str:
    entry, label = result.entry(choice.label), choice.label
    grid = tuning_grid(entry, choice)
    tuned = list(grid[0]) if len(grid) > 1 else []
    # A stored fit remembers its settings, while the defaults may have changed since.
    used = result.fitted(label).get_params() if label in result.trained else entry.resolve(choice.settings)
    fixed = {name: used[name] for name in entry.settings.model_fields if name not in tuned}
    sentences = [f"{label}: {entry.title} ({entry.source}){f', with {_settings(fixed)}' if fixed else ''}."]
    if not (seen := entry.inputs(result.dataset).columns).equals(result.dataset.inputs.columns):
        sentences.append(f"It read {listing(seen, 20)}, and no other input.")
    if choice.without:
        sentences.append(f"It was not given {listing(choice.without, 20)}.")
    if choice.share < 1:
        sentences.append(f"It learned from {choice.share:.0%} of each training side's patients, drawn at random.")
    if tuned:
        tried = "; ".join(f"{name} among {listing(entry.tuning[name], 20)}" for name in tuned)
        sentences.append(f"A {INNER_FOLDS}-fold cross-validation inside each training side chose {tried}.")
        chosen = Counter(_settings(notes["tuned"]) for notes in result.fold_notes(label) if "tuned" in notes)
        if chosen:
            settings, times = chosen.most_common(1)[0]
            sentences.append(f"The commonest choice was {settings}, in {times} of {counted(chosen.total(), 'fit')}.")
    else:
        sentences.append("Nothing was tuned.")
    if label in result.failures:
        sentences.append("It failed, so it has no results.")
    return " ".join(sentences)


def _settings(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in settings.items())


def fitted_models(result: StudyResult, with_rows: bool) -> list[Block]:
    blocks: list[Block] = []
    for label in result.trained:
        model = result.fitted(label) if with_rows else _without_rare_names(result.fitted(label), result.dataset)
        if isinstance(model, FormulaModel):
            blocks += _formula(label, model, result.dataset)
        elif isinstance(model, LogisticClassifier):
            blocks += _ratios(label, "Odds", model.odds_ratios())
        elif isinstance(model, CoxModel):
            blocks += _ratios(label, "Hazard", model.hazard_ratios())
    if any(isinstance(block, Table) and block.cells.iloc[:, 0].str.contains(RARE).any() for block in blocks):
        blocks.append(f"A category of fewer than {FEWEST_NAMED} patients is named only in a report with their rows.")
    return blocks


def _without_rare_names(model: Model, dataset: Dataset) -> Model:
    rare = {column.name: rare_levels(dataset, column) for column in dataset.with_role("input")}
    inputs = []
    for each in model.encoding_.inputs:
        aliases = {level: f"{RARE} {place}" for place, level in enumerate(rare.get(each.name, ()), 1)}
        inputs.append(each.model_copy(update={"levels": tuple(aliases.get(level, level) for level in each.levels)}))
    masked = copy(model)
    masked.encoding_ = model.encoding_.model_copy(update={"inputs": tuple(inputs)})
    return masked


def _ratios(label: str, kind: str, ratios: pd.DataFrame) -> list[Block]:
    if len(ratios) > MOST_RATIOS:
        return [f"{label} has {len(ratios):,} terms, which are too many to list."]
    shown = estimates(ratios, name := f"{kind.lower()}_ratio", ".2f")
    cells = pd.DataFrame({"Change": ratios["change"], f"{kind} ratio (95% interval)": shown})
    tied = " A ratio is undefined where other inputs say the same." * bool(ratios[name].isna().any())
    return [Table(f"{kind} ratios of {label}, fitted on all cases.{tied}", cells)] * bool(shown)


def _formula(label: str, model: FormulaModel, dataset: Dataset) -> list[Block]:
    scale = "log hazard ratio" if model.hazard_ else "log-odds"
    lines = [
        f"F = {as_text(formula.tree, model.encoding_.features)}\n"
        + f"{scale} = {formula.intercept:.4g} + {formula.slope:.4g} * F".replace("+ -", "- ")
        for formula in model.formulas
    ]
    averaged = f" It averages the {scale} of these {model.bag} formulas." if model.bag > 1 else ""
    names = legend(model, {column.name: column.unit for column in dataset.schema.columns})
    return [
        f"{label}, fitted on all cases.{averaged} {reading_notes(model)}",
        Formula("\n".join(lines)),
        *[Table(f"The names in {label}'s formula.", names)] * bool(len(names)),
    ]
