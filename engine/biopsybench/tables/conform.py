"""Reading a later file in the terms of the dataset that a model was trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables.assessments import read_assessment
from biopsybench.tables.choices import Choices
from biopsybench.tables.columns import DATE_UNIT, read_date_input
from biopsybench.tables.dataset import typed
from biopsybench.tables.findings import about_rows
from biopsybench.tables.inputs import read_numbers
from biopsybench.tables.scanning import BLANK, Scan, named_unit
from biopsybench.tables.schema import Column, Finding
from biopsybench.tables.table import Table
from biopsybench.tables.vocabulary import VALUES, name_key, term_for, value_key

# One new patient has no neighbours to stand apart from.
_ROWS_TO_GUESS_SENTINELS = 20


class Conformed(NamedTuple):
    inputs: pd.DataFrame
    """The `X` for the model, with a row for every row of the table."""
    findings: list[Finding]
    sources: dict[str, str]
    """The table's name for each of the model's columns."""


def conform(table: Table, columns: Sequence[Column], choices: Choices | None = None) -> Conformed:
    """Match columns by name and categories by label, whatever their order, spelling or coding in the table."""
    choices = choices or Choices()
    scans = table.scans(choices.decimal)
    sources = match_columns(table, columns)
    inputs, findings = {}, []
    for column in columns:
        scan = scans[sources[column.name]]
        if BLANK in column.levels:
            scan = scan.with_blanks()
        if name_key(scan.name) != name_key(column.name):
            findings.append(Finding(message=f"'{scan.name}' is used as '{column.name}'.", column=scan.name))
        text, noticed = _numbers(scan, column, choices) if column.kind == "number" else _labels(scan, column)
        inputs[column.name] = typed(scan.spread(text), column)
        message = f"'{scan.name}' is empty in some rows, so the model does without it there."
        findings += noticed + about_rows(message, scan.rows(~scan.is_filled), scan.name, "note")
    return Conformed(pd.DataFrame(inputs, index=table.cells.index), findings, sources)


def pair_columns(names: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """Try the exact name, then its words in any order, then the vocabulary's other names for a descriptor."""
    sources: dict[str, str] = {}
    for likeness in (str, _squashed, _word_set, _descriptor):
        if len(sources) == len(wanted):
            break
        free: dict[object, list[str]] = {}
        for name in set(names) - set(sources.values()):
            free.setdefault(likeness(name), []).append(name)
        for name in wanted:
            if name not in sources and len(free.get(likeness(name), [])) == 1:
                sources[name] = free.pop(likeness(name))[0]
    return sources


def match_columns(table: Table, columns: Sequence[Column]) -> dict[str, str]:
    sources = pair_columns(table.names, [column.name for column in columns])
    if absent := [column.name for column in columns if column.name not in sources]:
        raise InputError(
            f"The model needs {quoted(absent, 12)}, but the file has only {quoted(table.names, 12)}. "
            "Add or rename the columns."
        )
    return sources


def _squashed(name: str) -> str:
    return name_key(name).replace(" ", "") or name


def _word_set(name: str) -> frozenset[str]:
    return frozenset(VALUES.synonyms.get(word, word) for word in name_key(name).split()) - {""} or frozenset([name])


def _descriptor(name: str) -> str:
    # Not sizes: "size (cm)" and "size (mm)" share a term but not a unit.
    term = term_for(name)
    return f"term {term.key}" if term.levels or term.scale or term.key in ("age", "positive_nodes") else name


def _numbers(scan: Scan, column: Column, choices: Choices) -> tuple[pd.Series, list[Finding]]:
    if column.unit == DATE_UNIT:
        return read_date_input(scan, choices.dates)[1:]
    unit = scan.unit or named_unit(scan.name)
    # The first letter tells mm from cm, and lets "yrs" pass for "years".
    if unit and column.unit and unit[0] != column.unit[0]:
        raise InputError(f"'{scan.name}' is in {unit}, but the model learned it in {column.unit}. Convert it.")
    return read_numbers(scan, guess_sentinels=len(scan.index) >= _ROWS_TO_GUESS_SENTINELS)[1:]


def _labels(scan: Scan, column: Column) -> tuple[pd.Series, list[Finding]]:
    term = term_for(column.name)
    if not scan.filled:
        return scan.values, []
    if column.role == "assessment" or (term.scale and column.kind == "ordinal"):
        labels = read_assessment(scan).cells
        labels = labels.str.replace("^4[ABC]$", "4", regex=True) if "4" in column.levels else labels
    elif set(column.levels) & set(term.levels):
        labels = scan.values.map(lambda cell: term.label(cell) or cell)
    else:
        labels = scan.values
    known = _answers(column) | column.codes | {value_key(level): level for level in column.levels}
    matched = labels.map(lambda label: known.get(value_key(label), ""))
    new = (labels != "") & (matched == "")
    if scan.share(new) == 1 and len(scan.index) > 1:
        raise InputError(
            f"'{scan.name}' holds {quoted(labels[new].unique(), 4)}, but the model knows {quoted(column.levels)}. "
            "Write the values as the model knows them."
        )
    message = (
        f"'{scan.name}' holds {quoted(labels[new].unique(), 4)}, which the model has never seen. It is read as missing."
    )
    return matched, about_rows(message, scan.rows(new), scan.name)


def _answers(column: Column) -> dict[str, str]:
    """Let 1, true and yes stand for each other, where the model's column is a plain yes or no, or a tick."""
    levels = {value_key(level): level for level in column.levels}
    if BLANK in levels:
        levels = {"no": levels.pop(BLANK)} | levels
    if not set(levels) <= VALUES.yes | VALUES.no:
        return {}
    return {
        word: level for side in (VALUES.yes, VALUES.no) for key, level in levels.items() if key in side for word in side
    }
