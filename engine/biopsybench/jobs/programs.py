"""What a worker does for a study, or for a task, which measures uploaded images."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from biopsybench.jobs.work import Perform, Point, Report, UnitFailed
from biopsybench.store.formats import (
    LARGEST_ITEM_MB,
    MB,
    PackedDataset,
    pack_dataset,
    pack_result,
    summarise_dataset,
    unpack_dataset,
)

if TYPE_CHECKING:
    from biopsybench.fitting.estimator import Monitor, Progress
    from biopsybench.studies.plan import Study
    from biopsybench.tables.dataset import Dataset

_MOST_POINTS = 120


def open_packed_study(dataset: PackedDataset, plan: dict[str, Any]) -> Perform:
    from biopsybench.studies.plan import Study

    return open_study(unpack_dataset(dataset), Study.model_validate(plan))


def open_study(dataset: "Dataset", study: "Study") -> Perform:
    from biopsybench.models.registry import model_entry
    from biopsybench.studies.units import Unit, run_unit

    # Imported now, or the first unit's time would include it and spoil the estimate of time left.
    for choice in study.models:
        model_entry(choice.name, dataset.outcome_kind)

    def perform(unit: dict[str, Any], report: Callable[[Report], None]) -> tuple[str | None, bytes]:
        result = run_unit(dataset, study, Unit(**unit), _tracing(report))
        packed = pack_result(result)
        if len(packed) > LARGEST_ITEM_MB * MB:
            raise UnitFailed(f"Its fit takes more than {LARGEST_ITEM_MB} MB. Use lighter settings or less data.")
        return result.failure, packed

    return perform


def open_task(payload: Path, blob: Path) -> Perform:
    from biopsybench.imaging.extraction import run_task

    def perform(unit: dict[str, Any], report: Callable[[Report], None]) -> tuple[None, Any]:
        dataset = run_task(json.loads(payload.read_text()), blob, lambda fraction: report(Report(fraction)))
        return None, (pack_dataset(dataset), summarise_dataset(dataset))

    return perform


def _tracing(report: Callable[[Report], None]) -> "Monitor":
    """Return a monitor that keeps the fitness curve, thinned evenly as it grows."""
    points: list[Point] = []
    stride = 1

    def monitor(progress: "Progress") -> None:
        nonlocal stride
        if points and progress.generation < points[-1][0]:  # Tuning has begun another fit.
            points.clear()
            stride = 1
        if progress.fitness and (not points or progress.generation >= points[-1][0] + stride):
            fitness = tuple(float(each) if math.isfinite(each) else None for each in progress.fitness)
            points.append((int(progress.generation), fitness))
        if len(points) > _MOST_POINTS:
            points[:] = points[::2]
            stride = (points[-1][0] - points[0][0]) // (len(points) - 1)
        report(Report(float(progress.fraction), progress.waiting_for, tuple(points)))

    return monitor
