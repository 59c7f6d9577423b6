"""Choices that carry over: to the next file with the same columns, and to a stored dataset that is revised."""

import hashlib
import json

from biopsybench.tables.choices import Choices
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Finding, Schema
from biopsybench.tables.table import Table


def memory_key(table: Table) -> str:
    """Return a key that tables with the same columns share, in whatever order."""
    return "answers 1 " + hashlib.sha256(json.dumps(sorted(table.names)).encode()).hexdigest()


def worth_remembering(choices: Choices) -> dict[str, object] | None:
    """The decimal mark is not: it belongs to the computer that saved the file, and a wrong one is a silent error."""
    return choices.model_dump(mode="json", exclude_defaults=True, exclude={"decimal"}) or None


def reopened(dataset: Dataset) -> tuple[Table, Choices]:
    """Return a dataset's cells as a table, and the choices that it now has."""
    schema, (outcome,), times = dataset.schema, dataset.with_role("outcome"), dataset.with_role("time")
    note = Finding(message=f"Made from '{schema.name}' with other roles. Its findings say how the file was read.")
    choices = Choices().but(
        outcome=outcome.name,
        time=times[0].name if times else None,
        time_unit=times[0].unit if times else None,
        meanings={schema.words.positive: "positive", schema.words.negative: "negative"},
        roles={column.name: column.role for column in schema.columns if column.role not in ("outcome", "time")},
        kinds={column.name: column.kind for column in schema.columns if column.role == "input"},
        selection=schema.selection,
    )
    return Table(f"{schema.name}, revised", dataset.cells, (note,)), choices


def with_provenance(revised: Schema, source: Schema) -> Schema:
    """Restore what is known of a dataset but cannot be read from its cells."""
    same_endpoint = revised.words.endpoint == source.words.endpoint
    words = revised.words.model_copy(update={"censoring": source.words.censoring}) if same_endpoint else revised.words
    # How the file spelled the outcome, which a rerun needs to read that file again.
    spelled = {(each.name, each.levels): each.codes for each in source.columns if each.role == "outcome"}
    columns = tuple(
        each.model_copy(update={"codes": spelled.get((each.name, each.levels), each.codes)}) for each in revised.columns
    )
    return revised.model_copy(
        update={"columns": columns, "credit": source.credit, "origin": source.origin, "words": words}
    )
