"""The methods, written from what a study really ran."""

from collections.abc import Mapping
from itertools import islice

from biopsybench.prose import counted, listing
from biopsybench.reports.cases import MOST_INPUTS
from biopsybench.software import software
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.summary import headline, roles_in_words


def study_methods(result: StudyResult, beside: Mapping[str, StudyResult], whole: StudyResult) -> list[str]:
    """Return paragraphs on the data, the split and the models. `whole` is the study combined with those beside it."""
    dataset = result.dataset
    data = [source(dataset), selection(dataset), dates(dataset), roles_in_words(dataset, trains=False)]
    told = [_joined(*data, dataset.schema.words.censoring, _inputs(result)), _split(result), *_models(result)]
    labels = (choice.label for choice in whole.study.models[len(result.study.models) :])
    for name, other in beside.items():
        shown = listing(islice(labels, len(other.study.models)), 20)
        added = f"The study '{name}', of the same cases, was added afterwards, and appears as {shown}."
        told += [_joined(added, _inputs(other), _split(other)), *_models(other)]
    return told


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _inputs(result: StudyResult) -> str:
    if not result.study.split.trains:
        return ""
    return _joined(inputs(result.dataset), _assessment_use(result), missing_data(result))


def _models(result: StudyResult) -> list[str]:
    if not result.study.split.trains:
        return []
    from biopsybench.reports.fits import model_methods

    return [model_methods(result, choice) for choice in result.study.models]


def inputs(dataset: Dataset) -> str:
    names = [column.name for column in dataset.with_role("input")]
    return f"The {'inputs were' if names[1:] else 'input was'} {listing(names, MOST_INPUTS)}." if names else ""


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


def _assessment_use(result: StudyResult) -> str:
    columns = result.dataset.with_role("assessment")
    if not columns:
        return ""
    if result.study.assessment_as_input or columns[0].also_input:
        return "The models were given the assessment as an input, so they are not independent of it."
    return "The assessment was a comparator, and no model was given it."


def missing_data(result: StudyResult) -> str:
    values = result.dataset.inputs
    if values.columns.empty:
        return ""
    if not (gaps := int(values.isna().any(axis=1).sum())):
        return "No input was missing."
    return (
        f"At least one input was missing in {counted(gaps, 'row')}. These were kept. A model that cannot do without "
        "a value took its training cases' median, or their share of each category."
    )


def _split(result: StudyResult) -> str:
    study, dataset = result.study, result.dataset
    if study.split.kind == "outside":
        return (
            f"Nothing was trained here. The scores of {listing(result.labels, 20)} were made elsewhere, and were "
            f"judged as given, with higher meaning more likely {dataset.schema.words.positive}."
        )
    if study.split.kind == "validation":
        from biopsybench.frozen.validation import validation_of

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


def software_methods() -> str:
    ours, *others = (f"{name} {version}" for name, version in software().items())
    return f"This report was computed by {ours}, with {listing(others, 20)}."
