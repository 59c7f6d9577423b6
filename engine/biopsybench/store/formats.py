"""Datasets and unit results as stored, and as sent to workers: Parquet and JSON, which run no code."""

import io
import json
import zlib
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from biopsybench.studies.units import UnitResult
    from biopsybench.tables.dataset import Dataset

MB = 1_000_000
# SQLite takes rows of up to 1,000 MB.
LARGEST_ITEM_MB = 900


class PackedDataset(NamedTuple):
    schema: dict[str, Any]
    cells: bytes


def pack_dataset(dataset: "Dataset") -> PackedDataset:
    return PackedDataset(dataset.schema.model_dump(mode="json"), dataset.cells.to_parquet(compression="zstd"))


def unpack_dataset(packed: PackedDataset) -> "Dataset":
    import pandas as pd

    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.schema import Schema

    return Dataset(pd.read_parquet(io.BytesIO(packed.cells)), Schema.model_validate(packed.schema))


def summarise_dataset(dataset: "Dataset") -> dict[str, Any]:
    size = {"hash": dataset.hash, "rows": len(dataset.cells)}
    return size | {"outcome_kind": dataset.outcome_kind, "origin": dataset.schema.origin}


def pack_result(result: "UnitResult") -> bytes:
    return zlib.compress(result.model_dump_json().encode(), level=1)


def pack_failure(unit: dict[str, Any], reason: str) -> bytes:
    """Return the result of a unit that gave none itself, without importing the science."""
    return zlib.compress(json.dumps({"unit": unit, "failure": reason}).encode())


def unpack_result(packed: bytes) -> "UnitResult":
    from biopsybench.studies.units import UnitResult

    return UnitResult.model_validate_json(zlib.decompress(packed))
