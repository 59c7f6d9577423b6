"""Made-up files for timing the features. Nothing in the product was tuned to them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.special import expit

from biopsybench.belief.files import shipped_network
from biopsybench.imaging.pictures import to_bytes
from biopsybench.imaging.synthetic import draw_region
from biopsybench.store.store import Store
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

ROWS_FOR_EACH_IMAGE = 25


def lesions(rows, rng):
    table = pd.DataFrame({"patient id": [f"H{each:07}" for each in rng.integers(0, 4 * rows, rows)]})
    table["age"], table["size (mm)"] = rng.integers(25, 90, rows), rng.gamma(4, 4, rows).round(1)
    table["shape"] = rng.choice(["round", "oval", "irregular"], rows)
    table["margin"] = rng.choice(["circumscribed", "obscured", "spiculated", ""], rows, p=[0.4, 0.3, 0.25, 0.05])
    for number in range(1, 5):
        table[f"texture {number}"] = rng.normal(size=rows).round(4)
    odds = (table["age"] - 62) / 18 + table["texture 1"] * table["texture 2"] / 2 + table["texture 3"] - 1
    odds += 1.5 * (table["shape"] == "irregular") + 1.5 * (table["margin"] == "spiculated")
    table["BI-RADS"] = 2 + np.digitize(odds + rng.normal(size=rows), [-4, -2.5, 1.5])
    return table, odds


def write_inputs(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(rows)
    table, odds = lesions(rows, rng)
    table["pathology"] = np.where(rng.random(rows) < expit(odds), "malignant", "benign")
    table.to_csv(folder / "lesions.csv", index=False)
    other = np.random.default_rng([rows, 1])
    elsewhere, its_odds = lesions(rows, other)
    elsewhere["pathology"] = np.where(other.random(rows) < expit(its_odds), "malignant", "benign")
    elsewhere.assign(**{"patient id": "B" + elsewhere["patient id"]}).to_csv(folder / "elsewhere.csv", index=False)
    scores = {f"vendor {name}": expit(odds + rng.normal(size=rows)).round(4) for name in "ab"}
    table[["patient id", "BI-RADS", "pathology"]].assign(**scores).to_csv(folder / "scores.csv", index=False)

    scored = build_dataset(read_table(folder / "scores.csv"))
    store = Store(folder / "home")
    workspace = store.workspace(store.people.local_owner().id)
    workspace.add_result(workspace.add_dataset(scored), scores_as_study(scored, list(scores)), "Two vendors")
    store.close()

    recurs, leaves = rng.exponential(3000 * np.exp(-odds / 2)), rng.uniform(300, 5000, rows)
    follow_up = {
        "follow-up (days)": np.minimum(recurs, leaves).astype(int) + 1,
        "recurrence": (recurs < leaves).astype(int),
    }
    inputs = table.drop(columns=["patient id", "BI-RADS", "pathology"])
    inputs.assign(**follow_up).to_csv(folder / "follow_up.csv", index=False)

    clues = shipped_network().clues
    cases = [{clue.name: clue.outcomes[rng.integers(len(clue.outcomes))] for clue in clues} for _ in range(rows)]
    (folder / "case.json").write_text(json.dumps(cases[0]))
    pd.DataFrame(cases).to_csv(folder / "series.csv", index=False)

    (folder / "images").mkdir()
    labels = []
    for number in range(rows // ROWS_FOR_EACH_IMAGE):
        picture = draw_region(rng, bool(number % 2), number % 6 < 2)
        Image.fromarray(to_bytes(picture)).save(folder / "images" / f"{number}.png", compress_level=1)
        labels.append({"file": f"{number}.png", "diagnosis": ["benign", "malignant"][number % 2]})
    pd.DataFrame(labels).to_csv(folder / "labels.csv", index=False)
