"""Scores in another file, matched to a dataset's cases by their identifiers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.categories import category_score
from biopsybench.tables.assessments import read_assessment, recognised_scale
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.inputs import read_numbers
from biopsybench.tables.pseudonyms import PSEUDONYM, pseudonyms, same_spelling
from biopsybench.tables.scanning import Scan
from biopsybench.tables.table import Table

ROW_NUMBER = "(row number)"


class Joined(NamedTuple):
    scores: pd.DataFrame
    """A column for each score, indexed by the dataset's rows."""
    findings: list[str]


def identifiers(dataset: Dataset) -> list[str]:
    """Return what a score file may be matched on."""
    named = [column.name for role in ("patient", "lesion") for column in dataset.with_role(role)]
    # A case number that groups no rows has no role.
    ignored = (dataset.cells[column.name] for column in dataset.with_role("ignored"))
    return [*named, *(str(cells.name) for cells in ignored if cells.str.fullmatch(PSEUDONYM).any()), ROW_NUMBER]


def join_scores(dataset: Dataset, table: Table, matches: Mapping[str, str], names: Sequence[str], key: bytes) -> Joined:
    """`matches` gives the table's column for each identifier used, and `key` made the dataset's pseudonyms."""
    if not matches:
        raise InputError("Nothing says which case a score belongs to. Match at least one identifier.")
    scans, findings = table.scans(), []
    scores = pd.DataFrame(index=table.cells.index)
    for name in names:
        scores[name], found = _read_scores(scans[name])
        findings += found

    ours, theirs = pd.DataFrame(index=dataset.cells.index), pd.DataFrame(index=table.cells.index)
    for name, source in matches.items():
        stored = dataset.cells.index.to_series().astype(str) if name == ROW_NUMBER else dataset.cells[name]
        given = scans[source].spread(scans[source].values)
        disguised = stored.str.fullmatch(PSEUDONYM).any()
        ours[name], theirs[name] = same_spelling(stored), pseudonyms(given, key) if disguised else same_spelling(given)
    cases, scored = pd.MultiIndex.from_frame(ours), pd.MultiIndex.from_frame(theirs)

    known = scored.isin(cases) & (theirs != "").all(axis=1).to_numpy()
    if not known.any():
        raise InputError("No identifier in this file is among the study's cases. Check which columns are matched.")
    _refuse_ambiguity(dataset.cases["lesion"][cases.isin(scored[known])], ours, scores[known], theirs[known])
    joined = scores[known].set_axis(scored[known]).loc[lambda each: ~each.index.duplicated()].reindex(cases)
    joined = joined.set_axis(dataset.cells.index)
    if strangers := int((~known).sum()):
        findings.append(f"{strangers:,} of the file's {len(known):,} rows match no case, and are left out.")
    if unscored := int(joined.isna().all(axis=1).sum()):
        findings.append(f"{unscored:,} of the study's {len(joined):,} rows get no score. Pairs use the shared cases.")
    return Joined(joined, findings)


def _read_scores(scan: Scan) -> tuple[pd.Series, list[str]]:
    """A second reader's scores are categories, in which 4B lies above 4A, and 0 or 6 is no opinion."""
    # A model's output or the readers' mean may be named after BI-RADS too.
    is_computed = not scan.is_word.any() and ((scan.numbers % 1 > 0).any() or not (scan.numbers > 1).any())
    if not is_computed and recognised_scale(scan, beside_descriptors=False):
        reading = read_assessment(scan)
        scores = scan.spread(reading.cells).map({level: category_score(level) for level in reading.column.levels})
    else:
        reading = read_numbers(scan)
        scores = scan.spread(reading.cells)
    return pd.to_numeric(scores, errors="coerce"), [finding.message for finding in reading.findings]


def _refuse_ambiguity(lesions: pd.Series, ours: pd.DataFrame, scores: pd.DataFrame, theirs: pd.DataFrame) -> None:
    shared = lesions.groupby([ours.loc[lesions.index, name] for name in ours]).transform("nunique") > 1
    if shared.any():
        raise InputError(
            f"Row {shared.idxmax()} of the study's data shares its identifier with another lesion, so a score could "
            "belong to either. Match the lesion too, or match on the row number."
        )
    differing = (scores.groupby([theirs[name] for name in theirs]).transform("nunique", dropna=False) > 1).any(axis=1)
    if differing.any():
        raise InputError(
            f"Row {differing.idxmax()} of the file has the identifier of another row, with a different score. "
            "Keep one row for each case."
        )
