"""Loading a table, beside `pandas.read_csv`: python -m benchmarks.reading [ROWS]

Ours is the whole job: finding the dialect and the header, every column's role, pseudonyms and findings.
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
    runs = [(seconds(lambda: pd.read_csv(path)), seconds(lambda: build_dataset(read_table(path)))) for _ in range(RUNS)]
    theirs, ours = np.min(runs, axis=0)
    size = f"{len(frame):,} × {frame.shape[1]:,} | {path.stat().st_size / 2**20:.0f}"
    print(f"| {label} | {size} | {theirs:.2f} | {ours:.2f} | {ours / theirs:.1f} |", flush=True)


def main(rows: int) -> None:
    print("| Table | Rows × columns | MB | `read_csv` (s) | biopsybench (s) | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        compare("Measurements", measurements(rows // 10), path)
        compare("Measurements", measurements(rows), path)
        compare("Grades from 1 to 10", grades(rows), path)
        compare("Clinic export: identifiers, dates, words, numbers", clinic(rows), path)
        compare("Wide", measurements(rows // 500, 2000), path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
