"""A dataset's counts, for the Data page and `inspect`."""

from typing import Any

import numpy as np

from biopsybench.prose import listing, quoted
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Kind, Role

KINDS: dict[Kind, str] = {"number": "number", "ordinal": "ordered categories", "nominal": "categories"}


def summarise(dataset: Dataset) -> dict[str, Any]:
    """`positives` and `negatives` count rows. `patients` and `lesions` are None where no column says."""

    def named(role: Role) -> list[str]:
        return [column.name for column in dataset.with_role(role)]

    cases, positive = dataset.cases, dataset.positive
    lesions = np.bincount(cases["lesion"], weights=positive) > 0
    return {
        "rows": len(cases),
        "positives": int(positive.sum()),
        "negatives": int((~positive).sum()),
        "patients": int(cases["patient"].nunique()) if named("patient") else None,
        "lesions": len(lesions) if named("lesion") else None,
        "positive_lesions": int(lesions.sum()) if named("lesion") else None,
        "outcome": named("outcome")[0],
        "time": next(iter(named("time")), None),
        "time_unit": next((column.unit for column in dataset.with_role("time")), None),
        "assessment": next(iter(named("assessment")), None),
        "inputs": named("input"),
        "selection": dataset.schema.selection,
        "missing": dataset.missing,
        "columns": [column.model_dump(include={"name", "role", "kind", "levels"}) for column in dataset.schema.columns],
        "findings": [finding.model_dump() for finding in dataset.schema.findings],
    }


def headline(dataset: Dataset) -> str:
    """Say in one sentence what the dataset holds."""
    counts, words = summarise(dataset), dataset.schema.words
    total, positive = counts["lesions"] or counts["rows"], counts["positive_lesions"] or counts["positives"]
    of_patients = counts["patients"] is not None and counts["patients"] != total
    noun = "rows" if of_patients and words.unit == "patient" else words.units
    cases = f"{total:,} {noun}" + (f" of {counts['patients']:,} patients" if of_patients else "")
    if total != counts["rows"]:
        cases += f", in {counts['rows']:,} rows"
    return f"{cases}: {positive:,} {words.positive} ({positive / total:.0%}) and {total - positive:,} {words.negative}."


def roles_in_words(dataset: Dataset, trains: bool = True) -> str:
    """Say what is predicted from what, and which of the file's values mean malignant."""
    (outcome,), words = dataset.with_role("outcome"), dataset.schema.words
    inputs = [column.name for column in dataset.with_role("input")]
    values = [value for value, label in outcome.codes.items() if label == words.positive]
    meaning = (
        f", where {quoted(values)} means {words.positive}"
        if {each.lower() for each in values} - {words.positive}
        else ""
    )
    sentences = [f"The outcome is '{outcome.name}'{meaning}."]
    sentences += [f"Follow-up is '{column.name}', in {column.unit}." for column in dataset.with_role("time")]
    if trains:
        sentences += [f"Models learn from {listing(inputs, 9)}." if inputs else "No column is an input."]
    sentences += [f"The {words.reader}'s assessment is '{column.name}'." for column in dataset.with_role("assessment")]
    return " ".join(sentences)


def describe_columns(dataset: Dataset) -> list[dict[str, Any]]:
    """Return each column's role, type, values and number of missing cells."""
    described = []
    for column in dataset.schema.columns:
        values = (" < " if column.kind == "ordinal" else ", ").join(column.levels)
        if column.kind == "number" and dataset.missing[column.name] < len(dataset.cells):
            numbers = dataset.values(column)
            values = f"{numbers.min():g} to {numbers.max():g} {column.unit}".strip()
        kind = KINDS[column.kind] if column.role in ("input", "assessment", "time") else ""
        described.append(
            {
                "Column": column.name,
                "Role": column.role,
                "Type": kind,
                "Missing": dataset.missing[column.name],
                "Values": values,
            }
        )
    return described
