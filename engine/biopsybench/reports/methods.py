"""The methods, written from what a study really ran."""

from collections import Counter
from typing import Any

from biopsybench.frozen.validation import validation_of
from biopsybench.prose import counted, listing
from biopsybench.software import software
from biopsybench.studies.plan import ModelChoice
from biopsybench.studies.results import StudyResult
from biopsybench.studies.training import INNER_FOLDS, tuning_grid
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.summary import headline, roles_in_words


def data_methods(result: StudyResult) -> str:
    dataset = result.dataset
    roles = roles_in_words(dataset, result.study.split.trains)
    sentences = [source(dataset), selection(dataset), dates(dataset), roles, dataset.schema.words.censoring]
    return " ".join(filter(None, [*sentences, assessment_use(result), missing_data(result)]))


def source(dataset: Dataset) -> str:
    credit = f" Source: {dataset.schema.credit}" if dataset.schema.credit else ""
    return f"The data ({dataset.schema.name}) hold {headline(dataset)}{credit}"


def selection(dataset: Dataset) -> str:
    words = dataset.schema.words
    if words.positive_noun != "cancer" or dataset.outcome_kind == "censored":
        return ""
    return {
        "biopsied": f"The cases are recorded as a series of {words.units} that all went to {words.procedure}.",
        "all_assessed": f"The cases are recorded as all assessed {words.units}, with follow-up of those not biopsied.",
        "unknown": f"How these {words.units} were chosen is not recorded.",
    }[dataset.schema.selection]


def dates(dataset: Dataset) -> str:
    if "date" not in dataset.cases or dataset.cases["date"].isna().all():
        return ""
    return f"The cases date from {dataset.cases['date'].min():%B %Y} to {dataset.cases['date'].max():%B %Y}."


def assessment_use(result: StudyResult) -> str:
    columns = result.dataset.with_role("assessment")
    if not columns or not result.study.split.trains:
        return ""
    if result.study.assessment_as_input or columns[0].also_input:
        return "The models were given that assessment as an input, so they are not independent of it."
    return "That assessment was a comparator, and no model was given it."


def missing_data(result: StudyResult) -> str:
    inputs = result.dataset.inputs
    if not result.study.split.trains or inputs.columns.empty:
        return ""
    if not (gaps := int(inputs.isna().any(axis=1).sum())):
        return "No input was missing."
    return (
        f"At least one input was missing in {counted(gaps, 'row')}. These were kept. A model that cannot do without "
        "a value took its training cases' median, or their share of each category."
    )


def split_methods(result: StudyResult) -> str:
    study, dataset = result.study, result.dataset
    if study.split.kind == "outside":
        return (
            f"Nothing was trained here. The scores of {listing(result.labels, 20)} were made elsewhere, and were "
            f"judged as given, with higher meaning more likely {dataset.schema.words.positive}."
        )
    if study.split.kind == "validation":
        validation = validation_of(result)
        told = validation.sentences() if validation else []
        return " ".join(["Nothing was trained here: a frozen model was applied to these cases.", *told])
    stratified = ", stratified by outcome" if study.split.kind == "folds" else ""
    grouping = "No column identified patients, so each row was taken as another woman."
    if dataset.with_role("patient") or dataset.with_role("lesion"):
        grouping = f"No {'patient' if dataset.with_role('patient') else 'lesion'} was on both sides of a split."
    return (
        f"Models were judged by {study.split.describe()}{stratified}, with seed {study.seed} and the same split for "
        f"every model. {grouping} Imputation, encoding, scaling and any search for inputs used the training side "
        f"alone. The main model, named before the study ran, was {study.main}. A last fit on all cases gives the "
        "model that is shown and exported, and supplies no measure of performance."
    )


def model_methods(result: StudyResult) -> list[str]:
    return [_model(result, choice) for choice in result.study.models] if result.study.split.trains else []


def software_methods() -> str:
    ours, *others = (f"{name} {version}" for name, version in software().items())
    return f"This report was computed by {ours}, with {listing(others, 20)}."


def _model(result: StudyResult, choice: ModelChoice) -> str:
    entry, label = result.entry(choice.label), choice.label
    grid = tuning_grid(entry, choice)
    tuned = list(grid[0]) if len(grid) > 1 else []
    # A stored fit remembers its settings, while the defaults may have changed since.
    used = result.fitted(label).get_params() if label in result.trained else entry.resolve(choice.settings)
    fixed = {name: used[name] for name in entry.settings.model_fields if name not in tuned}
    sentences = [f"{label}: {entry.title} ({entry.source}){f', with {_settings(fixed)}' if fixed else ''}."]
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
