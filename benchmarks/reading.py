"""Loading a table, beside `pandas.read_csv`: python -m benchmarks.reading [ROWS]

Reading finds the dialect, the header and the cells. The whole job adds roles, numbers, pseudonyms and findings.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

RUNS = 3


def measurements(rows: int, columns: int = 20) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns - 1)).round(5)).add_prefix("feature ")
    return frame.assign(diagnosis=rng.choice(["benign", "malignant"], rows))


def with_gaps(rows: int) -> pd.DataFrame:
    frame = measurements(rows)
    gaps = np.random.default_rng(1).random(frame.shape) < 0.02
    return frame.astype(str).mask(gaps & (frame.columns != "diagnosis"), "NA")


def grades(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(1, 11, size=(rows, 19))).add_prefix("feature ")
    return frame.assign(diagnosis=rng.integers(0, 2, rows))


def clinic(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    days = pd.date_range("2010-01-01", periods=4000).strftime("%Y-%m-%d")
    frame = pd.DataFrame(
        {
            "patient id": "P" + pd.Series(rng.integers(0, rows, rows)).astype(str),
            "biopsy date": days.take(rng.integers(0, len(days), rows)),
            "BI-RADS": rng.choice(["3", "4a", "4b", "4c", "5"], rows),
            "age": rng.integers(25, 90, rows),
            "shape": rng.choice(["round", "oval", "irregular", "?"], rows),
            "margin": rng.choice(["circumscribed", "obscured", "spiculated"], rows),
            "density": rng.integers(1, 5, rows),
        }
    )
    return frame.join(measurements(rows, 13).round(3))


def seconds(work: Callable[[], object]) -> float:
    """CPU time, of all threads, so that neither side gains from a second core."""
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(label: str, frame: pd.DataFrame, path: Path) -> None:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path, options)
    jobs = (lambda: pd.read_csv(path), lambda: read_table(path), lambda: build_dataset(read_table(path)))
    theirs, *ours = np.min([[seconds(job) for job in jobs] for _ in range(RUNS)], axis=0)
    size = f"{len(frame):,} × {frame.shape[1]:,} | {path.stat().st_size / 10**6:.0f}"
    times = " | ".join(f"{each:.2f} ({each / theirs:.1f}×)" for each in ours)
    print(f"| {label} | {size} | {theirs:.2f} | {times} |", flush=True)


def main(rows: int) -> None:
    print("| Table | Rows × columns | MB | `read_csv` (s) | Read (s) | Whole job (s) |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        compare("Measurements", measurements(rows // 10), path)
        compare("Measurements", measurements(rows), path)
        compare("Measurements, 2% NA", with_gaps(rows), path)
        compare("Grades from 1 to 10", grades(rows), path)
        compare("Clinic export: identifiers, dates, words, numbers", clinic(rows), path)
        compare("Wide", measurements(rows // 500, 2000), path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
