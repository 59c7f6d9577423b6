"""The reader's opinion: BI-RADS or cytology categories, however they are written."""

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.prose import counted, quoted
from biopsybench.tables.findings import about_rows
from biopsybench.tables.inputs import Reading, sentinel_finding
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Column, Scale
from biopsybench.tables.vocabulary import VALUES

_MOST_SPELLINGS = 200
_NO_OPINION = {"0": "BI-RADS 0 (incomplete)", "6": "BI-RADS 6 (already proven)", "C1": "C1 (inadequate)"}
# Spellings that give the scale away, whatever the column is called.
_TELLING: dict[Scale, str] = {"birads": r"bi ?rads.*|4 ?[abc]", "fnac": r"c[2-5]\b.*"}


def _categories(scan: Scan, scale: Scale) -> pd.Series:
    return scan.values.map(lambda cell: VALUES.assessments[scale].category(cell) or "")


def _share(scan: Scan, scale: Scale) -> float:
    return scan.share(_categories(scan, scale) != "") if scan.variety <= _MOST_SPELLINGS else 0


def recognised_scale(scan: Scan, beside_descriptors: bool) -> Scale | None:
    """Return the scale, if the column's name and values together show that it is an assessment."""
    if scan.term.scale:
        return scale if _share(scan, scale := likeliest_scale(scan)) >= 0.5 else None
    if scan.term.means not in ("input", "possible assessment") or scan.term.levels or scan.variety > _MOST_SPELLINGS:
        return None
    if scan.is_word.any():
        for scale, pattern in _TELLING.items():
            if scan.keys.str.fullmatch(pattern).any() and _share(scan, scale) >= 0.9:
                return scale
    possible = scan.term.means == "possible assessment" and beside_descriptors
    return "birads" if possible and _share(scan, "birads") >= 0.9 and {"4", "5"} <= set(scan.tally) else None


def likeliest_scale(scan: Scan) -> Scale:
    named: Scale = scan.term.scale or "birads"
    return max(VALUES.assessments, key=lambda scale: (_share(scan, scale), scale == named))


def read_assessment(scan: Scan, also_input: bool = False) -> Reading:
    scale = likeliest_scale(scan)
    if _share(scan, scale) < 0.5:
        raise InputError(
            f"'{scan.name}' does not hold BI-RADS categories (0 to 6, 4A to 4C) or cytology categories (C1 to C5). "
            "Choose another column as the assessment."
        )
    labels = _categories(scan, scale)
    sentinel = pd.Series(scan.numbers).isin(VALUES.sentinels)
    findings = sentinel_finding(scan, sentinel.to_numpy())
    divided = labels.isin(["4A", "4B", "4C"])
    if (labels == "4").any():
        message = f"'{scan.name}' mixes plain 4 with 4A to 4C, so they are all read as 4."
        findings += about_rows(message, scan.rows(divided), scan.name)
        labels = labels.mask(divided, "4")
    consequence = "Models still use these cases, but comparisons with the reader leave them out."
    for label, meaning in _NO_OPINION.items():
        rows = scan.rows(labels == label)
        message = f"'{scan.name}' is {meaning} in {counted(len(rows), 'row')}. {consequence}"
        findings += about_rows(message, rows, scan.name, "note")
    mistyped = (labels == "") & scan.is_filled & ~sentinel
    message = f"'{scan.name}' holds {quoted(scan.values[mistyped])}, which is not a category. {consequence}"
    findings += about_rows(message, scan.rows(mistyped), scan.name)
    levels = tuple(each for each in VALUES.assessments[scale].opinions if (labels == each).any())
    column = Column(name=scan.name, role="assessment", kind="ordinal", levels=levels, also_input=also_input)
    return Reading(column, labels.mask(mistyped, scan.keys), findings)
