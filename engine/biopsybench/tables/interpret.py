"""From a Table and the user's choices to a Dataset, with a finding for everything that was decided."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables.assessments import likeliest_scale
from biopsybench.tables.checks import check_dataset
from biopsybench.tables.choices import Choices
from biopsybench.tables.columns import read_column
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.inputs import Reading
from biopsybench.tables.plan import Plan, make_plan
from biopsybench.tables.pseudonyms import PASSING_KEY
from biopsybench.tables.scanning import BLANK, Scan
from biopsybench.tables.schema import Finding, Schema, Selection
from biopsybench.tables.table import OnProgress, Table, ignore_progress
from biopsybench.tables.vocabulary import VALUES

_LEVELS = ("privacy", "warning", "note")
_XCYT_MEASUREMENTS = 30


def build_dataset(
    table: Table,
    choices: Choices | None = None,
    *,
    key: bytes = PASSING_KEY,
    trains: bool = True,
    on_progress: OnProgress = ignore_progress,
) -> Dataset:
    """Raise `OpenQuestion` where the table is ambiguous. Pseudonyms made with one `key` match from file to file.

    Unless the caller `trains` models on it, the findings that only concern training are left out.
    """
    choices = choices or Choices()
    scans = table.scans(choices.decimal, on_progress)
    plan = make_plan(table, scans, choices, trains)
    readings = {name: reading for name in scans if (reading := read_column(scans[name], plan, choices, key))}

    used = plan.outcome.truth >= 0
    cells = {name: scans[name].spread(reading.cells) for name, reading in readings.items()}
    for name in plan.named("time"):
        used &= (cells[name] != "").to_numpy()
    if not plan.outcome.truth[used].any():
        raise InputError("There are no events among the rows that have a time. Fill in the times.")
    frame = pd.DataFrame(cells, copy=False)
    unbiopsied = _selection_findings(scans, plan)
    selection = choices.selection or ("unknown" if unbiopsied else "biopsied")
    dataset = Dataset(frame if used.all() else frame[used], _schema(table.name, scans, plan, selection, readings))

    findings = [
        *table.findings,
        *plan.outcome.findings,
        *plan.findings,
        *(finding for reading in readings.values() for finding in reading.findings),
        *_marker_findings([scans[name] for name, each in readings.items() if BLANK not in each.column.levels]),
        *unbiopsied,
        *check_dataset(dataset, _signatures(scans, readings)[used], trains),
    ]
    findings.sort(key=lambda finding: _LEVELS.index(finding.level))
    return replace(dataset, schema=dataset.schema.model_copy(update={"findings": tuple(findings)}))


def _schema(
    name: str, scans: dict[str, Scan], plan: Plan, selection: Selection, readings: dict[str, Reading]
) -> Schema:
    cytology = [scan.term.key for scan in scans.values() if scan.term.cytology]
    scales = [likeliest_scale(scans[each]) for each in plan.named("assessment")]
    scale = scales[0] if scales else "fnac" if len(cytology) >= 3 else "birads"
    words = plan.outcome.words.model_copy(update={"reader": "cytologist" if scale == "fnac" else "radiologist"})
    return Schema(
        name=name,
        columns=tuple(reading.column for reading in readings.values()),
        positive=(words.positive,),
        words=words,
        selection=selection,
        scale=scale,
        origin="Xcyt" if sum(key.startswith("nuclear") for key in cytology) == _XCYT_MEASUREMENTS else "",
    )


def _marker_findings(scans: list[Scan]) -> list[Finding]:
    columns = defaultdict(list)
    for scan in scans:
        for marker in scan.markers:
            columns[marker].append(scan.name)
    return [Finding(message=f"'{marker}' is read as missing in {quoted(names)}.") for marker, names in columns.items()]


def _selection_findings(scans: dict[str, Scan], plan: Plan) -> list[Finding]:
    telling = [
        scan for name, scan in scans.items() if name == plan.outcome.column.name or scan.term.key == "verification"
    ]
    findings = []
    for scan in telling if plan.outcome.subject == "diagnosis" else []:
        if count := len(scan.rows(scan.values.str.contains(VALUES.unbiopsied))):
            message = (
                f"'{scan.name}' shows that {count:,} rows were never biopsied, so this is not purely a biopsy series."
            )
            findings.append(Finding(message=message, column=scan.name))
    return findings


def _signatures(scans: dict[str, Scan], readings: dict[str, Reading]) -> np.ndarray:
    """Hash each row's inputs and assessment, from the distinct values, to find duplicates without comparing text."""
    signatures = np.zeros(len(next(iter(scans.values())).index), np.uint64)
    for name, (column, cells, _) in readings.items():
        if column.role in ("input", "assessment"):
            scan = scans[name]
            values = scan.numbers if column.kind == "number" and not scan.is_word.any() else pd.factorize(cells)[0]
            hashes = pd.util.hash_array(values)
            signatures *= np.uint64(1_000_003)
            signatures += hashes if len(hashes) == len(signatures) else hashes[scan.places]
    return signatures
