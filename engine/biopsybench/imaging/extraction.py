"""From labelled images to a Dataset, holding one image in memory at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from biopsybench.errors import InputError
from biopsybench.imaging.cells import NUCLEI_ORIGIN, REGIONS_ORIGIN
from biopsybench.imaging.examining import Examined, examine
from biopsybench.imaging.labels import Extraction, Label, Layout
from biopsybench.imaging.pictures import survey_depths
from biopsybench.imaging.sources import Source, open_source
from biopsybench.imaging.stored import Depth
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.schema import Column, Finding

SAME_IMAGE = "same image"
_SURVEY_SHARE = 0.15


def run_task(payload: dict[str, Any], blob: Path, report: Callable[[float], None]) -> Dataset:
    """The background task that the Images page queues."""
    with open_source(blob) as source:
        return extract(Extraction.model_validate(payload), source, report)


def extract(
    plan: Extraction,
    source: Source,
    report: Callable[[float], None] = lambda fraction: None,
    on_drawing: Callable[[list[Label], Image.Image], None] | None = None,
) -> Dataset:
    """Measure every labelled image. A row that cannot be measured is named in a finding, and the rest go on."""
    files = group_by_file(plan.labels, source)
    depths = _depths(source, list(files), plan.layout, report)
    whole = Examined()
    fingerprints: dict[int, str] = {}
    for done, labels in enumerate(files.values(), 1):
        found = examine(source, labels, plan.layout, depths)
        if on_drawing and found.draw:
            on_drawing(labels, found.draw())
        # The drawing is all that still holds the image.
        found.draw = None
        for part in ("measurements", "cells", "problems", "cautions"):
            getattr(whole, part).update(getattr(found, part))
        whole.flipped += found.flipped
        fingerprints |= dict.fromkeys(found.measurements, found.fingerprint)
        report(_SURVEY_SHARE + (1 - _SURVEY_SHARE) * done / len(files))
    return _assemble(plan, whole, pd.Series(fingerprints), depths)


def preview(source: Source, labels: list[Label], layout: Layout) -> Examined:
    """Examine one file by itself, before the rest are read."""
    return examine(source, labels, layout, _depths(source, [labels[0].file], layout))


def _depths(
    source: Source, names: Sequence[str], layout: Layout, report: Callable[[float], None] = lambda fraction: None
) -> dict[str, Depth]:
    def contents() -> Iterator[bytes]:
        for done, name in enumerate(names):
            report(_SURVEY_SHARE * done / len(names))
            with suppress(InputError):
                yield source.read(source.find(name))

    return {} if layout.bits else survey_depths(contents())


def group_by_file(labels: list[Label], source: Source) -> dict[str, list[Label]]:
    files = defaultdict(list)
    for label in labels:
        try:
            files[source.find(label.file)].append(label)
        except InputError:
            files[label.file].append(label)
    return files


def flipped_warning(flipped: list[bool], y_from: str) -> str | None:
    if sum(flipped) * 2 <= len(flipped):
        return None
    other = "bottom" if y_from == "top" else "top"
    return (
        f"y was counted from the {y_from}, but {sum(flipped)} of {len(flipped)} centres land on denser tissue when it "
        f"is counted from the {other}. Check the drawn regions, and count y from the {other} if they miss the lesions."
    )


def _assemble(plan: Extraction, found: Examined, fingerprints: pd.Series, depths: Mapping[str, Depth]) -> Dataset:
    names = {label.row: label.file or "no file" for label in plan.labels}
    findings = _by_reason("left out, because", found.problems, names, excluded=True)
    if not found.measurements:
        first = min(found.problems)
        raise InputError(
            f"No image could be measured. The first is {names[first]} (row {first}): {found.problems[first]}. "
            "Check that the labels name these images."
        )
    findings += _by_reason("kept, but", found.cautions, names)
    if warning := flipped_warning(found.flipped, plan.layout.y_from):
        findings.append(Finding(message=warning, level="warning"))
    findings += [
        Finding(message=f"The {kind} files do not give their range, so {black:,.0f} to {white:,.0f} was used for all.")
        for kind, (black, white) in depths.items()
    ]

    rows = pd.Index(sorted(found.measurements), name="row")
    cells = pd.DataFrame(plan.cells, index=list(names), dtype=str).reindex(rows)
    measured = pd.DataFrame.from_dict(found.measurements, orient="index").reindex(rows).map("{:.7g}".format)
    pictures = pd.DataFrame.from_dict(found.cells, orient="index").reindex(rows)
    if clash := [name for name in [*measured, *pictures, SAME_IMAGE] if name in cells]:
        raise InputError(f"The labels' column '{clash[0]}' has the name of a measurement. Rename it.")
    columns = [
        *plan.base.columns,
        *(Column(name=name, role="input", kind="number") for name in measured),
        *(Column(name=name, role="image") for name in pictures),
    ]
    images = fingerprints.reindex(rows)
    named = {role: [column.name for column in columns if column.role == role] for role in ("patient", "lesion")}
    if patient := named["patient"] or named["lesion"]:
        patients = cells.groupby(patient).ngroup()
        twice = rows[patients.groupby(images).transform("nunique") > 1]
        reason = "the same image is listed under different patients, so it may both train and test a model"
        findings += _by_reason("kept, but", dict.fromkeys(twice, reason), names)
    else:
        cells[SAME_IMAGE] = (pd.factorize(images)[0] + 1).astype(str)
        columns.append(Column(name=SAME_IMAGE, role="patient"))
        findings.append(
            Finding(
                message="No column names the patient, so each image counts as one. If a patient has several images, "
                "the results will look better than they are: add a patient column.",
                level="warning",
            )
        )
    origin = NUCLEI_ORIGIN if plan.layout.material == "nuclei" else REGIONS_ORIGIN
    changes = {"columns": tuple(columns), "findings": (*findings, *plan.base.findings), "origin": origin}
    return Dataset(pd.concat([cells, measured, pictures], axis=1).astype(str), plan.base.model_copy(update=changes))


def _by_reason(
    verdict: str, reasons: Mapping[int, str], names: Mapping[int, str], excluded: bool = False
) -> list[Finding]:
    rows = defaultdict(list)
    for row in sorted(reasons):
        rows[reasons[row]].append(row)
    return [
        Finding(
            message=f"{', '.join(f'{names[row]} (row {row})' for row in listed)}: {verdict} {reason}.",
            rows=tuple(listed[:1000]),
            excluded=(len(listed), "an image that could not be measured") if excluded else None,
            level="warning",
        )
        for reason, listed in rows.items()
    ]
